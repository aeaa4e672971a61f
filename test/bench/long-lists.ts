// Times a look-up and a trend in a data folder with twenty crawls of different lists of a million rows. It needs GNU time.
import { spawnSync } from 'node:child_process';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { identityFrom } from '../../electron/identity/identities';
import { writeStoredList } from '../../electron/lists/stored-list';
import { CardWriter } from '../../electron/store/card-rows';
import { CrawlStore } from '../../electron/store/crawl-store';
import { readFacts } from '../../shared/cards/cards';
import { CARD_PATH } from '../../shared/census/method';
import { validCard } from '../support/cards';
import { IDENTITY, cleanUps, openWorld } from '../support/world';

const [ROWS, CARDS] = [1_000_000, 300];
const cleanUp = cleanUps();
const { app, db, dataDir } = await openWorld(cleanUp.add, {});
app.desk.optOuts.add([{ entry: 'site-600001-name.demo' }]);

for (let number = 0; number < 20; number++) {
  // Each list has lost 2% of the one before.
  const nameAt = (index) => `site-${index + 20_000 * number}-name.demo`;
  const sha256 = writeStoredList(
    app.folder.lists,
    Array.from({ length: ROWS }, (_, index) => ({ rank: 100_001 + (index % 900_000), name: nameAt(index) })),
  );
  const provenance = {
    name: 'list',
    tranco: null,
    sha256,
    populationSha256: sha256,
    selectedSha256: sha256,
    top: null,
    sample: null,
  };
  const range = '100001-1000000';
  const id = new CrawlStore(db).create(
    { provenance, reading: { ranges: [{ range, population: ROWS, listed: ROWS }] } },
    identityFrom(IDENTITY),
  );
  db.exec(`
    INSERT INTO totals VALUES (${id}, '${range}', 'http-error', '404', ${ROWS - CARDS - 1}), (${id}, '${range}', 'card-v1', '', ${CARDS}), (${id}, '${range}', 'opted-out', '', 1);
    UPDATE crawl_ranges SET claimed = listed;
    UPDATE crawls SET state = 'finished', next_position = ${ROWS}`);
  db.transaction(() => {
    for (let index = 0; index < CARDS; index++) {
      const host = nameAt(3_000 * index);
      const json = validCard(`https://${host}/a2a`, host);
      const facts = readFacts({
        json,
        shape: 'card-v1',
        path: CARD_PATH,
        finalUrl: `https://${host}${CARD_PATH}`,
        status: 200,
        header: () => [],
      });
      new CardWriter(db).addFound(id, 100_001 + index, host, { facts, text: JSON.stringify(json) });
    }
  })();
}

const delay = monitorEventLoopDelay();
delay.enable();
await app.desk.records.lookUp('site-500000-name.demo');
console.log(
  JSON.stringify({ command: 'a look-up in the library', longestStallMs: Math.round(delay.max / 1e6) }),
);
for (const command of ['lookup site-500000-name.demo', 'trend 1 2 3 4 5 6 7 8']) {
  const words = [process.execPath, 'dist/cli.js', ...command.split(' '), '--data-dir', dataDir];
  const { stderr, status } = spawnSync('time', ['-f', '%e %M', ...words], { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  const [seconds, kib] = stderr.split(' ').map(Number);
  console.log(JSON.stringify({ command, seconds, peakMiB: Math.round(kib / 1024) }));
}
await cleanUp.undo();
