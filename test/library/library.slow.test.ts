import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { Problem, openCanvass } from '../../electron/library';
import { cliJson } from '../support/cli';
import { cardSite, numbered, openWorld, scratchFolder, until } from '../support/world';

const run = promisify(execFile);
const EXAMPLES = [...readFileSync('docs/library.md', 'utf8').matchAll(/^```js\n([^]*?)^```/gm)].map(
  ([, code]) => code,
);

async function open(world, network = undefined) {
  const canvass = await openCanvass({ dataDir: world.dataDir, network });
  onTestFinished(canvass.close);
  return canvass;
}

test("the guide's examples run, and their processes end", async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 100 }));
  world.listFile(numbered(200));
  mkdirSync(join(world.scratch, 'node_modules'));
  symlinkSync(resolve('.'), join(world.scratch, 'node_modules/canvass'), 'junction');
  const options = {
    cwd: world.scratch,
    env: { ...process.env, CANVASS_DATA_DIR: world.dataDir, NO_COLOR: '1' },
  };
  const printed = [];
  for (const code of EXAMPLES)
    printed.push((await run(process.execPath, ['--input-type=module', '-e', code], options)).stdout);
  expect(printed).toEqual([
    "card-v1 null [ 'JSONRPC' ]\n",
    numbered(200)
      .map((name, index) => `${index + 1} ${name} 0\n`)
      .join(''),
    'paused then finished\n',
    expect.stringMatching(/^1:1 error[^]*invalid\n$/),
    expect.stringMatching(/^not-found There is no crawl 99/),
  ]);
});

test("the examples pass a strict check in a project that has nothing but the package's types", async () => {
  const project = scratchFolder(onTestFinished);
  for (const name of ['package.json', 'dist/types'])
    cpSync(name, join(project, 'node_modules/canvass', name), { recursive: true });
  const wrong = `import { openCanvass } from 'canvass';
    // @ts-expect-error A count is no text.
    export const skills: string | undefined = (await (await openCanvass()).probe('a')).card?.skills;`;
  for (const [index, code] of [...EXAMPLES, wrong].entries())
    writeFileSync(join(project, `${index}.mts`), code);
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', noEmit: true, types: [] };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const tsc = resolve('node_modules/typescript/bin/tsc');
  expect((await run(process.execPath, [tsc, '-p', project]).catch((failed) => failed)).stdout).toBe('');
});

test('the library and the command line give the same', async () => {
  const world = await openWorld(onTestFinished, { 'a.demo': cardSite(), 'b.demo': {} });
  const canvass = await open(world);
  const crawl = await canvass.crawl({ list: world.listFile(['a.demo', 'b.demo', 'c.demo']), top: 2 });
  const cards = [];
  for await (const card of canvass.cards(crawl.id)) cards.push(card);
  expect([crawl.checked, cards.length]).toEqual([2, 1]);
  expect([[crawl], cards]).toEqual([
    await cliJson(world.dataDir, 'status'),
    await cliJson(world.dataDir, 'cards'),
  ]);

  const [typed] = await cliJson(world.dataDir, 'probe', 'https://A.demo/');
  expect(await canvass.probe('https://A.demo/')).toEqual({ ...typed, trace: expect.any(Object) });
});

test('network options outrank the saved settings, and are not saved', async () => {
  const world = await openWorld(onTestFinished, { 'a.demo': cardSite() });
  const { caFile } = world.settings;
  world.setNetwork({ caFile: null });
  expect((await (await open(world, { ca: caFile })).probe('a.demo')).outcome).toBe('card-v1');
  expect((await (await open(world)).probe('a.demo')).detail).toBe('tls');
});

test('closing pauses a crawl, and a callback that throws does too', async () => {
  const world = await openWorld(onTestFinished, () => cardSite({ replyMs: 200 }));
  const first = await open(world);
  const crawl = first.crawl({ list: world.listFile(numbered(400)) });
  await until(() => world.log.requests.length > 0);
  await expect((await open(world)).resume()).rejects.toMatchObject({ kind: 'busy' });
  await first.close();
  expect(await crawl).toMatchObject({ state: 'paused', unprocessed: 0 });
  await expect(first.status()).rejects.toThrow('has been closed');

  const second = await open(world);
  await expect(second.resume({ onProgress: () => expect.unreachable('Mine') })).rejects.toThrow('Mine');
  expect((await second.status()).state).toBe('paused');
  expect([(await second.resume()).checked, world.repeatedUrls()]).toEqual([400, 0]);
});

test.each([
  [{ list: 'missing.csv' }, 'missing.csv'],
  [{ top: 1.5 }, 'whole numbers'],
  [{ seed: 3 }, 'only with a sample'],
  [{ list: undefined }, 'list'],
])('a crawl of %j is refused, and none is made', async (options, cause) => {
  const world = await openWorld(onTestFinished, {});
  const error = await (
    await open(world)
  )
    .crawl({ list: world.listFile(['a.demo']), ...options })
    .catch((e) => e);
  expect([error instanceof Problem, error.message, world.app.crawls.all()]).toEqual([
    true,
    expect.stringContaining(cause),
    [],
  ]);
});
