import { expect, onTestFinished, test } from 'vitest';
import { byOutcome, cardSite, numbered, openWorld } from '../support/world';

test('the SQL console only reads, and a runaway query neither stalls a crawl nor outlives its cancelling', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const run = (sql, signal?) => world.app.reports.sql.rows({ sql }, signal, 3);
  const cancel = new AbortController();
  const runaway = run(
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n, settings',
    cancel.signal,
  ).catch((error) => error.message);
  expect(byOutcome(await world.crawl(numbered(50)))).toEqual({ 'card-v1': 50 });
  cancel.abort();
  expect(await runaway).toBe('The query was cancelled.');

  expect(await run('SELECT rank, 9007199254740993 AS big FROM cards ORDER BY rank')).toMatchObject({
    columns: ['rank', 'big'],
    rows: [1, 2, 3].map((rank) => [rank, '9007199254740993']),
    isTruncated: true,
  });
  for (const sql of [
    'DELETE FROM cards RETURNING id',
    `VACUUM INTO '${world.scratch}/copy.db'`,
    "ATTACH ':memory:' AS other",
  ])
    await expect(run(sql)).rejects.toThrow(/cannot change data/);
  await expect(run('SELECT nothing_here FROM cards')).rejects.toThrow(/no such column/);
});
