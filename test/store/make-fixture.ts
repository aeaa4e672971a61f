// npm run fixture: stores something of every kind with this release, as test/fixtures/format-N.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { jsonPage, page } from '../../electron/demo/site';
import { MIGRATIONS } from '../../electron/store/migrations';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import {
  CARD,
  IDENTITY,
  cardSite,
  cleanUps,
  numbered,
  openWorld,
  routes,
  text,
  until,
} from '../support/world';
import { snapshotOf } from './snapshot';

const SITES = {
  'shop.demo': routes({
    [CARD_PATH]: jsonPage(
      { ...CARD, description: 'Sells umbrellas, 雨傘', skills: [{ id: 'buy' }] },
      { ETag: '"1"' },
    ),
    '/contact': page('text/html', 'Write to us'),
  }),
  'bank.demo': routes({
    [LEGACY_CARD_PATH]: jsonPage({ url: 'https://bank.demo/a2a', protocolVersion: '0.3.0' }),
  }),
  'angry.demo': cardSite(),
  'barred.demo': routes({ [ROBOTS_PATH]: text('User-agent: *\nDisallow: /') }),
  'plain.demo': {},
};

const root = process.cwd();
const fixture = resolve(`test/fixtures/format-${MIGRATIONS.length}`);
if (existsSync(fixture)) throw new Error(`${fixture} exists, and a released fixture never changes.`);
process.env.CANVASS_OPERATOR = 'operator';

const cleanUp = cleanUps();
const world = await openWorld(
  cleanUp.add,
  (host) => SITES[host] ?? (host.startsWith('site') ? { replyMs: 300 } : undefined),
);
const { db } = world;
const { settings, crawls, probes, reports, visits, backups, folder } = world.app;
const { optOuts, cases, removals } = world.app.desk;
const { identities } = world.app.settings;

// The settings are stored, and must name no folder of this machine.
process.chdir(world.scratch);
world.setNetwork({ caFile: 'authority.pem' });
settings.setTheme('dark');
identities.set({ ...IDENTITY, contact: 'bot@operator.demo' });
optOuts.add([
  { entry: 'quiet.demo', reason: 'Asked by email' },
  { entry: 'www.gov.uk' },
  { entry: 'back.demo' },
  { entry: '192.0.2.0/24' },
]);
optOuts.delete(['back.demo']);

await world.crawl([...Object.keys(SITES), 'quiet.demo', 'gone.demo', 'intranet']);
const [{ headers }] = world.log.requests;
await reports.createEdition(1, false);
probes.save(await world.probe('shop.demo'));
identities.keys.census.rotate();

const caseId = cases.open({
  ...(await cases.propose(Buffer.from('From: ops@angry.demo\nDelete what you have on angry.demo.'))),
  kind: 'removal',
});
await removals.remove('angry.demo', { optOut: true, caseId });
visits.agent.agreeRate('shop.demo', 1);
await (
  await visits.start({ urls: ['shop.demo/contact'], scopes: [], templates: [] })
).done;

world.log.requests.length = 0;
const paused = await world.start(numbered(150), { sample: 140, seed: 1 });
await until(() => world.log.requests.length > 0);
crawls.pause(paused.id);
await paused.done;
process.chdir(root);

// No private key belongs in a repository.
for (const name of readdirSync(folder.keys)) if (name.endsWith('.pem')) rmSync(join(folder.keys, name));
mkdirSync(join(fixture, 'data'), { recursive: true });
// Nor does the name or a path of this machine.
db.exec('UPDATE this_machine SET place = NULL');
await backups.create(join(fixture, 'backup.zip'));
db.prepare('VACUUM INTO ?').run(join(fixture, 'data', 'canvass.db'));
for (const name of ['lists', 'keys'])
  cpSync(join(folder.root, name), join(fixture, 'data', name), { recursive: true });
writeFileSync(
  join(fixture, 'logged-request.txt'),
  Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}\n`)
    .join(''),
);

const expected = {
  shown: await snapshotOf(world.dataDir, fixture, world.scratch),
  settings: { identity: identities.get(), network: settings.savedNetwork(), theme: settings.theme() },
  savedProbe: probes.open(1),
  askedBeforeThePause: [...new Set(world.log.requests.map(({ host }) => host))].sort(),
};
writeFileSync(join(fixture, 'expected.json'), `${JSON.stringify(expected)}\n`);
await cleanUp.undo();
