// Times a look-up in a data folder with twenty lists of a million rows, and how long it keeps the main thread busy. It needs GNU time.
import { spawnSync } from 'node:child_process';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { identityFrom } from '../../electron/identity/identities';
import { writeStoredList } from '../../electron/lists/stored-list';
import { CrawlStore } from '../../electron/store/crawl-store';
import { IDENTITY, cleanUps, openWorld } from '../support/world';

const cleanUp = cleanUps();
const world = await openWorld(cleanUp.add, {});
await world.crawl(['first.demo']);
const [{ list }] = world.app.crawls.all();
for (let number = 0; number < 20; number++) {
  const rows = Array.from({ length: 1_000_000 }, (_, index) => ({
    rank: index + 1,
    name: `site${((index + number) * 7919) % 1_000_003}.demo`,
  }));
  const populationSha256 = writeStoredList(world.app.folder.lists, rows);
  new CrawlStore(world.db).create(
    { provenance: { ...list, populationSha256 }, reading: { ranges: [] } },
    identityFrom(IDENTITY),
  );
}

const delay = monitorEventLoopDelay();
delay.enable();
const { ranks } = await world.app.desk.records.lookUp('site500000.demo');
const longestStallMs = Math.round(delay.max / 1e6);
const command = [process.execPath, 'dist/cli.js', 'lookup', 'site500000.demo', '--data-dir', world.dataDir];
const { stderr } = spawnSync('time', ['-f', '%e %M', ...command], { encoding: 'utf8' });
const [seconds, kib] = stderr.split(' ').map(Number);
console.log(
  JSON.stringify({ listsFound: ranks.length, seconds, peakMiB: Math.round(kib / 1024), longestStallMs }),
);
await cleanUp.undo();
