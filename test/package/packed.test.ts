// Packs the app around a stand-in for Electron's distribution: a script that runs this Node, which must be Electron's.
import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { extractAll } from '@electron/asar';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connectPage, openApp } from '../shell/desktop';
import { cleanUps, scratchFolder, until } from '../support/world';

const run = promisify(execFile);
const FUSES = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\x01\x08';
const cleanUp = cleanUps();
const scratch = scratchFolder(cleanUp.add);
const installed = join(scratch, 'Program Files');
const root = join(installed, 'resources/app.asar');

beforeAll(async () => {
  const distribution = join(scratch, 'electron');
  mkdirSync(join(distribution, 'resources'), { recursive: true });
  const asElectron = `--import 'data:text/javascript,process.versions.electron="45.0.0"'`;
  writeFileSync(
    join(distribution, 'electron'),
    `#!/bin/sh\n[ "$ELECTRON_RUN_AS_NODE" = 1 ] || exit 70\nexec '${process.execPath}' ${asElectron} "$@"\n# ${FUSES}00000000\n`,
    { mode: 0o755 },
  );
  const output = join(scratch, 'release');
  await run('npx', [
    'electron-builder',
    '--linux',
    '--dir',
    `-c.electronDist=${distribution}`,
    `-c.directories.output=${output}`,
  ]);
  cpSync(
    join(
      output,
      readdirSync(output).find((name) => name.endsWith('unpacked')),
    ),
    installed,
    { recursive: true },
  );
  // Only Electron reads an archive in place.
  extractAll(root, join(scratch, 'extracted'));
  renameSync(root, `${root}.packed`);
  renameSync(join(scratch, 'extracted'), root);
}, 600_000);
afterAll(cleanUp.undo);

test("SQLite's binary lies outside the archive, and the driver for Node 20 is left out", () => {
  const sqlite = readdirSync(`${root}.unpacked/node_modules/better-sqlite3`, { recursive: true });
  expect([sqlite.some((name) => name.endsWith('.node')), sqlite.includes('build')]).toEqual([true, false]);
  expect(existsSync(join(root, 'node_modules/better-sqlite3-node20'))).toBe(false);
});

test('the program may run as Node, and reads NODE_EXTRA_CA_CERTS', () => {
  expect(readFileSync(join(installed, 'canvass-desktop'), 'latin1')).toContain(`${FUSES}101`);
});

test('every worker loads', async () => {
  const workersIn = (folder) =>
    readdirSync(join(folder, 'dist')).filter((name) => name.endsWith('-worker.cjs'));
  expect(workersIn(root)).toEqual(workersIn('.'));
  // That of the SQL console is a process, and the next test runs it.
  for (const name of workersIn(root).filter((each) => each !== 'sql-worker.cjs')) {
    const load = `require(${JSON.stringify(join(root, 'dist', name))}); process.exit(7)`;
    const ended = new Promise((resolve, reject) =>
      new Worker(load, { eval: true }).on('exit', resolve).on('error', reject),
    );
    expect([name, await ended]).toEqual([name, 7]);
  }
});

test('the main file opens a window on the packed console, and answers from SQLite', async () => {
  const app = await openApp({ dataDir: scratchFolder(onTestFinished) }, { root });
  const [window] = app.seen.windows;
  await until(() => window.firstResponse);
  expect([
    window.firstResponse.status,
    window.options.webPreferences.preload,
    existsSync(window.options.icon),
  ]).toEqual([200, join(root, 'dist/preload.cjs'), true]);
  expect((await connectPage(app).api.reports.query({ sql: 'SELECT count(*) FROM cards' })).rows).toEqual([
    [0],
  ]);
});

test(
  'the command line runs through a link, and finds every library that it loads on demand',
  { timeout: 300_000 },
  async () => {
    const command = join(scratch, 'canvass');
    symlinkSync(join(installed, 'resources/bin/canvass'), command);
    const canvass = async (dataDir, ...args) =>
      (await run(command, [...args, '--json', '--data-dir', dataDir], { cwd: scratch })).stdout;
    expect(JSON.parse(await canvass('data', 'demo'))).toMatchObject({ state: 'finished', listed: 2_000 });
    writeFileSync(join(scratch, 'mail.txt'), 'From: a@a.org\nDate: 4 March 2025\n\nStop.');
    for (const args of [
      ['report', '--out', 'edition'],
      ['backup'],
      ['case', 'open', 'mail.txt'],
      ['desk', 'export', 'desk.json'],
    ])
      expect(JSON.parse(await canvass('data/demo', ...args))).toBeTypeOf('object');
  },
);
