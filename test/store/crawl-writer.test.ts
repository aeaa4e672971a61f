import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { CrawlWriter } from '../../electron/store/crawl-writer';
import { CrawlStore } from '../../electron/store/crawl-store';
import { openDatabase } from '../../electron/store/database';
import { readFacts } from '../../shared/cards/cards';
import { CARD_PATH } from '../../shared/census/method';
import { CARD, IDENTITY, byOutcome, filesHolding, scratchFolder } from '../support/world';

const LISTED = 30;
const targetAt = (position) => ({ position, rank: position + 1, name: `target${position}.demo` });
const TIMEOUT = { outcome: 'timeout', detail: null };
const served = { json: CARD, shape: 'card-v1', path: CARD_PATH, finalUrl: '', status: 200, header: () => [] };
const FOUND = {
  outcome: 'card-v1',
  detail: null,
  card: { facts: readFacts(served), text: JSON.stringify(CARD) },
};

function openStore() {
  const folder = scratchFolder(onTestFinished);
  const db = openDatabase(join(folder, 'canvass.db'));
  onTestFinished(() => void db.close());
  const store = new CrawlStore(db);
  function begin() {
    const ranges = [{ range: '1-1000', population: LISTED, listed: LISTED }];
    const id = store.create({ provenance: {}, reading: { ranges } }, IDENTITY);
    const writer = new CrawlWriter(db.name, id);
    const write = (...changes) =>
      writer.write({
        changes: changes.map((change) => ({ claimed: [], settled: [], released: [], ...change })),
        interruptions: [],
        conditions: {},
        state: 'running',
        live: null,
      });
    return {
      id,
      write,
      close: () => writer.close(),
      summary: (isAlive = true) => store.summary(id, () => isAlive),
    };
  }
  return { folder, db, store, begin };
}

test('property: after a crash, each target is counted, written off or still to do, and only one of these', () => {
  const { store, begin } = openStore();
  const events = fc.array(fc.tuple(fc.nat(LISTED - 1), fc.constantFrom('settled', 'released')), {
    size: 'medium',
  });
  fc.assert(
    fc.property(events, (steps) => {
      const { id, write, close, summary } = begin();
      const states = Array(LISTED).fill('released');
      write(
        ...steps.map(([position, end]) => {
          const target = targetAt(position);
          if (states[position] === 'settled') return {};
          const next = (states[position] = states[position] === 'claimed' ? end : 'claimed');
          return { [next]: [next === 'settled' ? { target, result: TIMEOUT } : target] };
        }),
      );
      close();
      const inState = (wanted) => states.flatMap((state, position) => (state === wanted ? [position] : []));
      const { next, released } = store.position(id);
      expect([...released, ...[...states.keys()].slice(next)]).toEqual(inState('released'));
      expect(summary(false)).toMatchObject({
        checked: inState('settled').length,
        unprocessed: inState('claimed').length,
      });
    }),
    { numRuns: 30 },
  );
});

test('only a domain with a card is named on the disk', () => {
  const { folder, db, begin } = openStore();
  const { write, close, summary } = begin();
  const settled = [FOUND, TIMEOUT, 'unprocessed'].map((result, index) => ({
    target: targetAt(index),
    result,
  }));
  write({ claimed: settled.map(({ target }) => target), settled });
  expect([byOutcome(summary()), summary().unprocessed]).toEqual([{ 'card-v1': 1, timeout: 1 }, 1]);
  close();
  db.close();
  expect(settled.map(({ target }) => filesHolding(folder, target.name))).toEqual([['canvass.db'], [], []]);
});

test('a locked database is a fault, and the same entry goes in once it is free', () => {
  const { db, store, begin } = openStore();
  const { id, write, close, summary } = begin();
  onTestFinished(close);
  const change = { claimed: [targetAt(0)], settled: [{ target: targetAt(0), result: TIMEOUT }] };
  db.exec('BEGIN IMMEDIATE');
  expect(write(change)).toEqual({ fault: 'database-locked' });
  db.exec('ROLLBACK');
  expect([write(change), summary().checked]).toEqual([{ fault: null, isPauseRequested: false }, 1]);
  store.requestPause(id);
  expect(write().isPauseRequested).toBe(true);
});

test('an entry that fails midway leaves nothing', () => {
  const { store, begin } = openStore();
  const { id, write, close, summary } = begin();
  onTestFinished(close);
  const settled = [{ target: targetAt(0), result: FOUND }];
  expect(() =>
    write({ claimed: [targetAt(0)], settled }, { released: [targetAt(1), targetAt(1)] }),
  ).toThrow();
  expect([summary().checked, store.position(id)]).toEqual([0, { next: 0, released: [] }]);
});
