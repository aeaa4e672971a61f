import { readFileSync, readdirSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { jobsOf } from '../../electron/workers/threads';
import { Problem } from '../../shared/basics/errors';
import { seededRandom } from '../../electron/base/random';
import { cardSite, numbered, openWorld } from '../support/world';

test('a job can be cancelled at any moment, inside SQLite too, and the next one works', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { id: crawlId } = await world.crawl(numbered(300));
  const { cards } = world.app;
  await expect(cards.search({ crawlId }, AbortSignal.abort())).rejects.toThrow('cancelled');

  const random = seededRandom(5);
  const endlessly = async (reader) => {
    for (;;) await reader.exportCards(world.app.folder, { crawlId }, 'json');
  };
  for (let round = 0; round < 12; round++) {
    const signal = AbortSignal.timeout(Math.floor(random() * 300));
    await expect(jobsOf('reader')(endlessly, signal)).rejects.toThrow('cancelled');
  }
  expect((await cards.search({ crawlId })).rows).toHaveLength(300);
});

test('a problem in a thread is still one outside it', async () => {
  const world = await openWorld(onTestFinished, {});
  const error = await world.app.lists
    .read({ kind: 'file', path: world.file('list.csv', '') })
    .catch((e) => e);
  expect([error instanceof Problem, error.kind]).toEqual([true, 'bad-input']);
});

test('a spare thread serves the next job, unless it is busy, cancelled or expired', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const inThread = jobsOf('reader', { spareMs: 1_000 });
  const used = [];
  const note = async (thread) => void used.push(thread);

  await inThread(note);
  await Promise.all([inThread(note), inThread(note)]);
  const stopping = new AbortController();
  await inThread((thread) => note(thread).then(() => stopping.abort()), stopping.signal);
  await inThread(note);
  await vi.advanceTimersByTimeAsync(1_000);
  await inThread(note);
  expect(used.map((thread) => used.indexOf(thread))).toEqual([0, 0, 2, 0, 4, 5]);
  await vi.advanceTimersByTimeAsync(1_000);
});

test('no thread requires a package, since ending one inside the require of an ES module aborts Node 20', () => {
  const required = readdirSync('dist')
    .filter((name) => name.endsWith('-worker.cjs'))
    .flatMap((name) => [...readFileSync(`dist/${name}`, 'utf8').matchAll(/\brequire\("(.+?)"\)/g)])
    .map(([, name]) => name);
  expect([required.includes('node:worker_threads'), required.filter((name) => !isBuiltin(name))]).toEqual([
    true,
    [],
  ]);
});
