import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { openDatabase } from '../../electron/store/database';
import { cliJson } from '../support/cli';
import { openWorld, scratchFolder } from '../support/world';
import { schemaOf, snapshotOf } from './snapshot';
import { SettingsStore } from '../../electron/store/settings-store';

// A later release may add to what is shown, and so the snapshots need only be matched, not equalled.
describe.each(readdirSync('test/fixtures'))('what a release of %s stored', (name) => {
  const fixture = join('test/fixtures', name);
  const expected = JSON.parse(readFileSync(join(fixture, 'expected.json'), 'utf8'), (key, value) => {
    // These sentences are written anew each time, so only their facts must stay.
    if (key === 'comparison')
      return value.map((each) => ({
        ...each,
        warnings: each.warnings.map((text) => expect.stringContaining(text.slice(0, 30))),
      }));
    if (value?.seedsSha256) {
      const { seedsSha256, ...list } = value;
      return { ...list, selectedSha256: seedsSha256 };
    }
    if (key === 'explanation') return expect.stringContaining(value.split(',')[0]);
    // Earlier reports counted a missing robots.txt and agents.txt as errors.
    if (key === 'publishers') return value.map((report) => ({ ...report, errors: 0 }));
    if (key === 'missing') return value.map(() => expect.stringContaining('time'));
    if (key === 'reply')
      return {
        ...value,
        body: expect.stringMatching(
          new RegExp(`${/On \S+ we deleted/.exec(value.body)[0]}(?![^]*does not cover)`),
        ),
      };
    // Format 4's JSON called a card gone although the later crawl had not listed its domain.
    return value?.absence === 'left the list' ? { ...value, kind: 'not-asked' } : value;
  });

  function openCopy(pinned = {}) {
    const dataDir = scratchFolder(onTestFinished);
    cpSync(join(fixture, 'data'), dataDir, { recursive: true });
    const app = openApp({ dataDir, pinned });
    onTestFinished(app.close);
    return { dataDir, ...app };
  }

  test('opens whole', async () => {
    const { dataDir, folder, probes, visits } = openCopy();
    const db = openDatabase(folder.database);
    onTestFinished(() => void db.close());
    const settings = new SettingsStore(db);
    const scratch = scratchFolder(onTestFinished);
    expect(await snapshotOf(dataDir, fixture, scratch)).toMatchObject(expected.shown);
    expect(readdirSync(join(scratch, 'edition'))).toContain('index.html');
    for (const [key, value] of Object.entries(expected.settings)) expect(settings.get(key)).toEqual(value);
    expect(probes.open(1)).toMatchObject(expected.savedProbe);
    expect(visits.faultOf(visits.get(1))).toBeNull();

    const fresh = openDatabase(':memory:');
    expect([db.pragma('integrity_check', { simple: true }), schemaOf(db)]).toEqual(['ok', schemaOf(fresh)]);
    fresh.close();
  });

  test('exports its audit log without secrets, and the export verifies', () => {
    const { visits, settings } = openCopy();
    settings.identities.keys.agent.rotate();
    const exported = visits.export(1);
    expect(JSON.stringify(exported)).not.toMatch(/bodySha256|[?&]token=(?!redacted)/);
    expect(visits.faultOf(exported)).toBeNull();
  });

  test('is restored from its backup', async () => {
    const dataDir = scratchFolder(onTestFinished);
    await cliJson(dataDir, 'restore', join(fixture, 'backup.zip'), '--yes');
    // The fixture has no private keys, so a restore keeps its keys as past ones.
    const { keys, ...shown } = await snapshotOf(dataDir, fixture, scratchFolder(onTestFinished));
    const crawls = expected.shown.crawls.map((crawl) => ({ ...crawl, isRestored: crawl.state === 'paused' }));
    expect({ ...shown, keys: expected.shown.keys }).toMatchObject({ ...expected.shown, crawls });
    expect(keys.map(({ id }) => id)).toEqual(expect.arrayContaining(expected.shown.keys.map(({ id }) => id)));
  });

  test('resumes its paused crawl, and asks no site again', async () => {
    const world = await openWorld(onTestFinished, () => ({}));
    const { crawls, settings } = openCopy(world.settings);
    settings.identities.keys.census.rotate();
    const crawl = await (await crawls.resume(2)).done;
    const asked = [...expected.askedBeforeThePause, ...new Set(world.log.requests.map(({ host }) => host))];
    expect([crawl.state, crawl.checked, asked.length, new Set(asked).size]).toEqual([
      'finished',
      crawl.listed,
      crawl.listed,
      crawl.listed,
    ]);
  });
});
