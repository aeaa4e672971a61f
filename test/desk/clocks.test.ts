// Machines whose clocks disagree, and jump.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { openApp } from '../../electron/app/app';
import { analyser } from '../../electron/backup/removal';
import { OptOuts } from '../../electron/desk/opt-outs';
import { Team } from '../../electron/desk/team';
import { ActivityStore } from '../../electron/store/activity-store';
import { openDatabase } from '../../electron/store/database';
import { OptOutStore } from '../../electron/store/opt-out-store';
import { scrub } from '../../electron/store/scrub';
import { tombstoneFor } from '../../electron/store/tombstones';
import { cardSite, filesHolding, openWorld, scratchFolder } from '../support/world';

const HOUR_MS = 3_600_000;
afterEach(() => vi.useRealTimers());

test('a removal erases a card that is dated in the future, here and in a backup, and a restore keeps a later one', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { backups, cards, desk } = world.app;
  await world.crawl(['gone.demo']);
  world.db.exec(`UPDATE cards SET fetched_at = '2999-01-01T00:00:00.000Z', name = 'zzqsecret'`);
  const before = join(world.scratch, 'before.zip');
  await Promise.all([backups.create(), backups.create(before)]);
  const support = openApp({ dataDir: scratchFolder(onTestFinished) });
  onTestFinished(support.close);
  await support.desk.removals.remove('gone.demo', { optOut: false });
  const { receipts } = await desk.files.import(Buffer.from(await support.desk.files.export()), false);
  expect([receipts[0].removed, filesHolding(world.dataDir, 'zzqsecret')]).toMatchObject([
    { cards: 1, backups: 1 },
    [],
  ]);

  await world.crawl(['gone.demo']);
  world.db.exec(`UPDATE cards SET fetched_at = '1999-01-01T00:00:00.000Z' WHERE domain IS NOT NULL`);
  await backups.restore((await backups.create()).path);
  expect(await cards.all(2)).toHaveLength(1);
  expect((await backups.restore(before)).cardsKeptRemoved).toBe(1);
});

test('property: three machines end in one state, with no removed card, lost opt-out or false confirmation', () => {
  const folder = scratchFolder(onTestFinished);
  openDatabase(join(folder, 'blank.db')).close();
  let serial = 0;
  function machine() {
    const path = join(folder, `${++serial}.db`);
    copyFileSync(join(folder, 'blank.db'), path);
    const db = openDatabase(path).exec(`PRAGMA synchronous = OFF; UPDATE this_machine SET uid = '${serial}'`);
    // `knows` holds the steps that it has heard of.
    return {
      db,
      team: new Team(db, new ActivityStore(db), () => []),
      optOuts: new OptOuts(new OptOutStore(db), () => 'test'),
      knows: new Set(),
    };
  }
  const fileOf = ({ team, knows }) => ({
    content: team.export({ keys: [], origins: [] }, []),
    knows: new Set(knows),
  });
  const step = fc.record({
    who: fc.nat(2),
    pick: fc.nat(),
    offsetHours: fc.integer({ min: -48, max: 48 }),
    name: fc.constantFrom('a.demo', 'gov.uk'),
    action: fc.constantFrom(
      'add',
      'widen',
      'delete',
      'store',
      'remove',
      'export',
      'export',
      'import',
      'import',
    ),
  });

  fc.assert(
    fc.property(fc.array(step, { minLength: 10, maxLength: 30 }), (steps) => {
      const machines = [machine(), machine(), machine()];
      const [files, additions, cancelled, removals, stored] = [[], [], new Set(), [], []];
      function take({ db, team, knows }, file) {
        const arrived = team.merge(file.content, 'test').removals;
        scrub(
          db,
          arrived.map((removal) => ({ ...removal, at: new Date().toISOString() })),
          analyser(),
        );
        for (const index of file.knows) knows.add(index);
      }
      for (const [index, { who, pick, offsetHours, name, action }] of steps.entries()) {
        vi.setSystemTime(1_800_000_000_000 + offsetHours * HOUR_MS);
        const { db, optOuts, team, knows } = machines[who];
        const known = (events) => events.filter((event) => event.name === name && knows.has(event.index));
        knows.add(index);
        if (action === 'add' || action === 'widen') {
          optOuts.add([{ entry: name, wholeSuffix: action === 'widen' }]);
          additions.push({ index, name });
        } else if (action === 'delete' && optOuts.covering(name)) {
          optOuts.delete([name]);
          for (const addition of known(additions)) cancelled.add(addition);
        } else if (action === 'store') {
          db.prepare(`INSERT INTO saved_probes VALUES (?, ?, NULL, ?, '{}')`).run(
            index,
            name,
            new Date().toISOString(),
          );
          stored.push({ index, name, who, removalsBefore: known(removals).length });
        } else if (action === 'remove') {
          scrub(db, [tombstoneFor(name, 'subtree')], analyser());
          removals.push({ index, name });
        } else if (action === 'export') files.push(fileOf(machines[who]));
        else if (action === 'import' && files.length > 0) take(machines[who], files[pick % files.length]);

        // A colleague counts as having an entry only if it has heard of an addition of it.
        const entry = optOuts.covering(name);
        const ignorant = machines.filter(
          (other) =>
            team
              .colleagues()
              .some(({ uid }) => uid === other.db.prepare('SELECT uid FROM this_machine').pluck().get()) &&
            !additions.some((addition) => addition.name === name && other.knows.has(addition.index)),
        );
        if (entry) expect(team.lacking(entry)).toBeGreaterThanOrEqual(ignorant.length);
      }
      const last = machines.map(fileOf);
      for (const each of machines) for (const file of [...last, ...files.toReversed()]) take(each, file);

      const wanted = new Set(
        additions.filter((addition) => !cancelled.has(addition)).map(({ name }) => name),
      );
      for (const [who, { db, optOuts }] of machines.entries()) {
        expect(optOuts.all()).toEqual(machines[0].optOuts.all());
        expect(new Set(optOuts.all().map(({ name }) => name))).toEqual(wanted);
        const afterAllRemovals = stored.filter(
          (probe) =>
            probe.who === who &&
            probe.removalsBefore === removals.filter(({ name }) => name === probe.name).length,
        );
        expect(db.prepare('SELECT id FROM saved_probes').pluck().all()).toEqual(
          afterAllRemovals.map(({ index }) => index),
        );
      }
      for (const { db } of machines) db.close();
    }),
    { numRuns: 60 },
  );
});
