import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { sha256Of } from '../../electron/base/hashes';
import { unzip } from '../../electron/base/zip';
import { receiptLines } from '../../shared/desk/descriptions';
import { cliJson, runCli } from '../support/cli';
import { cardSite, filesHolding, openWorld, scratchFolder } from '../support/world';

const SITE = 'zzqsite.demo';

function openMachine() {
  const app = openApp({ dataDir: scratchFolder(onTestFinished) });
  onTestFinished(app.close);
  return app;
}
const fileOf = async ({ desk }, name?) => Buffer.from(await desk.files.export(name));

test.each([
  ['nothing else', () => {}],
  ['an agreed visit rate', (app) => app.visits.agent.agreeRate(SITE, 0.5)],
  ["a subdomain's opt-out", (app) => app.desk.optOuts.add([{ entry: `shop.${SITE}` }])],
  [
    "another opt-out's reason",
    (app) => app.desk.optOuts.add([{ entry: 'b.demo', reason: `As for ${SITE}` }]),
  ],
])('with %s, a receipt says that the name remains nowhere only if no byte has it', async (what, mention) => {
  const world = await openWorld(onTestFinished, () => cardSite());
  await world.app.probes.save(await world.probe(SITE));
  mention(world.app);
  const receipt = receiptLines(await world.app.desk.removals.remove(SITE, { optOut: false })).join('\n');
  const isGone = filesHolding(world.dataDir, SITE).length === 0;
  expect([receipt.includes('remains nowhere'), isGone], receipt).toEqual(
    Array(2).fill(what === 'nothing else'),
  );
});

test("a site's export leaves out the staff's reason for its opt-out", async () => {
  const { desk } = openMachine();
  desk.optOuts.add([{ entry: SITE, reason: 'Threatened to sue' }]);
  const exported = desk.exportSite(await desk.records.lookUp(SITE));
  expect(JSON.parse(exported).optOut.name).toBe(SITE);
  expect(exported).not.toContain('Threatened');
});

test("a backup takes none of the user's own files from the keys folder", async () => {
  const { app } = await openWorld(onTestFinished, {});
  const { id } = app.settings.identities.credentials().key;
  writeFileSync(join(app.folder.keys, 'id_ed25519.pem'), 'Mine');
  const names = Object.keys(await unzip(readFileSync((await app.backups.create()).path)));
  expect(names.filter((name) => name.endsWith('.pem'))).toEqual([`keys/census-${id}.pem`]);
});

test("a file that claims a known machine is refused without that machine's signature", async () => {
  const [ours, theirs] = [openMachine(), openMachine()];
  await ours.desk.files.import(await fileOf(theirs, 'Lab'), false);
  theirs.desk.optOuts.add([{ entry: SITE }]);
  const file = JSON.parse(await fileOf(theirs));
  file.content.additions[0].name = 'other.demo';
  file.sha256 = sha256Of(JSON.stringify(file.content));
  const stranger = JSON.parse(await fileOf(openMachine()));
  for (const signature of [file.signature, stranger.signature, undefined])
    await expect(
      ours.desk.files.import(Buffer.from(JSON.stringify({ ...file, signature })), false, true),
    ).rejects.toThrow(/claims to be from "Lab"/);
  expect(ours.desk.optOuts.all()).toEqual([]);
});

test("a stranger's file erases nothing until it is confirmed, and the check before a crawl names each colleague", async () => {
  const [world, stranger] = [await openWorld(onTestFinished, () => cardSite()), openMachine()];
  await world.crawl([SITE]);
  await world.app.desk.files.import(await fileOf(openMachine(), 'Lab'), false);
  await stranger.desk.removals.remove(SITE, { optOut: false });
  const file = world.file('desk.json', await fileOf(stranger));
  expect((await runCli(world.dataDir, 'desk', 'import', file)).stderr).toContain('confirm with --yes');
  expect(world.app.desk.records.holdings(SITE).cards).toHaveLength(1);
  await cliJson(world.dataDir, 'desk', 'import', file, '--yes');
  expect(world.app.desk.records.holdings(SITE).cards).toEqual([]);
  expect((await runCli(world.dataDir, 'doctor')).stdout).toContain(
    'The last team sync file of Lab is under an hour old',
  );
});
