import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openServices } from '../../electron/services';
import { openDatabase } from '../../electron/store/database';
import { cliJson } from '../support/cli';
import { openWorld, scratchFolder } from '../support/world';
import { snapshotOf } from './snapshot';

const schemaOf = (db) => db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all();

// A later release may add to what is shown, and so the snapshots need only be matched, not equalled.
describe.each(readdirSync('test/fixtures'))('what a release of %s stored', (name) => {
  const fixture = join('test/fixtures', name);
  const expected = JSON.parse(readFileSync(join(fixture, 'expected.json'), 'utf8'));

  function openCopy() {
    const dataDir = scratchFolder(onTestFinished);
    cpSync(join(fixture, 'data'), dataDir, { recursive: true });
    const services = openServices(dataDir);
    onTestFinished(services.close);
    return { dataDir, ...services };
  }

  test('opens whole', async () => {
    const { dataDir, db, settings, savedProbes, visits } = openCopy();
    const scratch = scratchFolder(onTestFinished);
    expect(await snapshotOf(dataDir, fixture, scratch)).toMatchObject(expected.shown);
    expect(readdirSync(join(scratch, 'edition'))).toHaveLength(4);
    for (const [key, value] of Object.entries(expected.settings)) expect(settings.get(key)).toEqual(value);
    expect(savedProbes.get(1)).toMatchObject(expected.savedProbe);
    expect(visits.faultOf(visits.get(1))).toBeNull();

    const fresh = openDatabase(':memory:');
    expect([db.pragma('integrity_check', { simple: true }), schemaOf(db)]).toEqual(['ok', schemaOf(fresh)]);
    fresh.close();
  });

  test('is restored from its backup', async () => {
    const dataDir = scratchFolder(onTestFinished);
    await cliJson(dataDir, 'restore', join(fixture, 'backup.zip'), '--yes');
    // The fixture has no private keys, so a restore keeps its keys as past ones.
    const { keys, ...shown } = await snapshotOf(dataDir, fixture, scratchFolder(onTestFinished));
    expect({ ...shown, keys: expected.shown.keys }).toMatchObject(expected.shown);
    expect(keys.map(({ id }) => id)).toEqual(expect.arrayContaining(expected.shown.keys.map(({ id }) => id)));
  });

  test('resumes its paused crawl, and asks no site again', async () => {
    const world = await openWorld(onTestFinished, () => ({}));
    const { crawls, identities } = openCopy();
    identities.keys.census.rotate();
    const crawl = await (await crawls.resume(2, world.settings)).done;
    const asked = [...expected.askedBeforeThePause, ...new Set(world.log.requests.map(({ host }) => host))];
    expect([crawl.state, crawl.checked, asked.length, new Set(asked).size]).toEqual([
      'finished',
      crawl.listed,
      crawl.listed,
      crawl.listed,
    ]);
  });
});
