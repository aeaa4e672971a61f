import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCli, startCli } from '../support/cli';
import { numbered, scratchFolder } from '../support/world';

async function openDesk(names) {
  const scratch = scratchFolder(onTestFinished);
  const [dataDir, out, list] = ['data', 'out', 'names.txt'].map((name) => join(scratch, name));
  mkdirSync(out);
  writeFileSync(list, names.join('\n'));
  expect((await runCli(dataDir, 'optout', 'import', list)).code).toBe(0);
  return { dataDir, out };
}

describe.runIf(process.platform === 'linux')('an export', () => {
  test.each(['optout', 'desk'])('of %s that fills the disk leaves the earlier one whole', async (command) => {
    const { dataDir, out } = await openDesk(numbered(5000));
    const args = [command, 'export', join(out, 'export')];
    await runCli(dataDir, ...args);
    const earlier = readFileSync(join(out, 'export'));

    const limit = `--fsize=${Math.floor(earlier.length / 2)}`;
    const { code, stderr } = await startCli(dataDir, args, { wrapper: ['prlimit', limit] }).done;
    expect([code, stderr]).toEqual([1, 'canvass: The disk is full. Free some space and try again.\n']);
    expect([readdirSync(out), readFileSync(join(out, 'export')).equals(earlier)]).toEqual([['export'], true]);
  });

  test('follows a link, and keeps the permissions of the file that it replaces', async () => {
    const { dataDir, out } = await openDesk(['a.demo']);
    const [file, link] = [join(out, 'shared.txt'), join(out, 'link.txt')];
    writeFileSync(file, 'earlier');
    chmodSync(file, 0o660);
    symlinkSync(file, link);

    await runCli(dataDir, 'optout', 'export', link);
    expect(readFileSync(file, 'utf8')).toBe('a.demo\n');
    expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o660]);
  });

  test('goes into a pipe', async () => {
    const { dataDir } = await openDesk(['a.demo']);
    const { stdout } = await startCli(dataDir, ['optout', 'export', '/dev/stdout', '--format', 'text'], {
      wrapper: ['sh', '-c', '"$@" | cat', 'sh'],
    }).done;
    expect(stdout).toBe('a.demo\n');
  });

  test('names the path that was given when it cannot be written', async () => {
    const { dataDir, out } = await openDesk(['a.demo']);
    const { code, stderr } = await runCli(dataDir, 'optout', 'export', out);
    expect([code, stderr]).toEqual([1, `canvass: ${out} is a folder, but a file is needed.\n`]);
  });
});
