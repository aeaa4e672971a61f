import { exec } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { currentCard } from '../../electron/demo/demo-cards';
import { Dice } from '../../electron/demo/dice';
import { jsonPage, page } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { cardSigner } from '../support/card-signer';
import { runCli } from '../support/cli';
import { hostedKit } from '../support/hosted-kit';
import { cardSite, numbered, openWorld, routes, scratchFolder } from '../support/world';

const commandsIn = (guide) =>
  [...readFileSync(`docs/${guide}.md`, 'utf8').matchAll(/^```sh\n([^]*?)^```/gm)]
    .flatMap(([, block]) => block.split('\n'))
    .filter((line) => line.startsWith('canvass '));

/** Types each of a guide's commands into a shell, in their order, and gives all that they printed. */
async function follow(guide, { scratch, dataDir }) {
  const canvass = `canvass() { "${process.execPath}" "${resolve('dist/cli.js')}" "$@"; }`;
  const options = { cwd: scratch, env: { ...process.env, CANVASS_DATA_DIR: dataDir } };
  let printed = '';
  for (const line of commandsIn(guide))
    printed += (await promisify(exec)(`${canvass}; ${line}`, options)).stdout;
  return printed;
}

describe.concurrent('every command of the guide works as it is shown:', () => {
  test('running a census', async ({ expect, onTestFinished }) => {
    const download = 'https://tranco-list.eu/download/AB12C/1000000';
    const list = numbered(30).map((name, index) => `${index + 1},${name}\n`);
    const sites = {
      'example.org': hostedKit((path) => {
        const file = join(world.scratch, 'kit/example.org', path);
        return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
      }),
      'tranco-list.eu': routes({
        '/api/lists/date/latest': jsonPage({ list_id: 'AB12C', available: true, download }),
        '/api/lists/date/2026-10-01': jsonPage({ list_id: 'AB12C', available: true, download }),
        [new URL(download).pathname]: page('text/csv', list.join('')),
      }),
    };
    const world = await openWorld(onTestFinished, (host) => sites[host] ?? cardSite(), { identity: false });
    world.listFile(numbered(3));
    await follow('identity', world);
    expect(await follow('researcher', world)).toMatch(
      /Crawl 2 is finished[^]*Edition 1, of crawl 2[^]*30 unchanged/,
    );
  });

  test('probing a domain', async ({ expect, onTestFinished }) => {
    const { publicKey, jwks, signed } = cardSigner();
    const unsigned = currentCard({ host: 'example.org', brand: 'a', trade: 'market' }, 'v1', new Dice(1), 0);
    const card = await signed(unsigned, 'example.org');
    const world = await openWorld(onTestFinished, {
      'example.org': routes({
        [CARD_PATH]: jsonPage(card),
        '/jwks': jsonPage(jwks),
      }),
    });
    world.file('agent-card.json', JSON.stringify(card));
    world.file('public.pem', publicKey.export({ format: 'pem', type: 'spki' }));
    expect(await follow('prober', world)).toContain('example.org serves a v1.0 Agent Card');
    expect(existsSync(join(world.scratch, 'traces/example.org.har'))).toBe(true);
  });

  test('the support desk', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, { 'example.net': cardSite() });
    await world.crawl(['example.net']);
    world.app.desk.team.declareOnlyMachine(true);
    const logged = Object.entries(world.log.requests[0].headers).map(([name, value]) => `${name}: ${value}`);
    world.file('headers.txt', logged.join('\n'));
    world.file('email.eml', 'From: ops@example.net\nSubject: Stop\n\nDelete what you have on example.net.');
    expect(await follow('support', world)).toMatch(
      /Case 1: Unsorted[^]*Case 1: Removal[^]*we deleted every stored copy[^]*Ours/,
    );
  });

  test('governed visits', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, {
      'example.org': routes({ '/': page('text/html', 'Home'), '/contact': page('text/html', 'Write to us') }),
    });
    expect(await follow('visits', world)).toContain('The log is intact');
    expect(readFileSync(join(world.scratch, 'pages/1-example.org.txt'), 'utf8')).toContain('Write to us');
  });
});

test('the reference names every command', async ({ onTestFinished }) => {
  const dataDir = scratchFolder(onTestFinished);
  const rows = readFileSync('docs/cli.md', 'utf8').match(/^\| `[^|]*/gm);
  async function commandsOf(...group) {
    const [, listing] = (await runCli(dataDir, ...group, '--help')).stdout.split('Commands:');
    return listing.match(/(?<=^ {2})[a-z-]+/gm).filter((name) => name !== 'help');
  }
  const named = (within) => within.flatMap((row) => row.match(/[a-z-]+/g));

  expect(named(rows)).toEqual(expect.arrayContaining(await commandsOf()));
  for (const group of ['identity', 'optout', 'case', 'desk', 'visits'])
    expect(named(rows.filter((row) => row.startsWith(`| \`${group} `)))).toEqual(
      expect.arrayContaining(await commandsOf(group)),
    );
});
