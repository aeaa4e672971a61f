// Times removals in a data folder with three crawls of 5,000 cards, and how long they keep an opt-out waiting.
import { setTimeout as sleep } from 'node:timers/promises';
import { openApp } from '../../electron/app/app';
import { jsonPage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { CARD, cleanUps, numbered, openWorld, routes, scratchFolder } from '../support/world';

const cleanUp = cleanUps();
const cardOf = (host) => ({ ...CARD, name: host, description: `${host} sells things. `.repeat(100) });
const world = await openWorld(cleanUp.add, (host) => routes({ [CARD_PATH]: jsonPage(cardOf(host)) }));
const { desk, backups } = world.app;
for (let crawls = 0; crawls < 3; crawls++) await world.crawl(numbered(5_000));

async function measure(what, work) {
  const [startedAt, cpu] = [performance.now(), process.cpuUsage()];
  let [isDone, longestWaitMs] = [false, 0];
  const done = work().finally(() => (isDone = true));
  for (; !isDone; await sleep(20)) {
    const askedAt = performance.now();
    desk.optOuts.add([{ entry: 'quiet.demo' }]);
    longestWaitMs = Math.max(longestWaitMs, Math.round(performance.now() - askedAt));
  }
  const { problems } = await done;
  const { user, system } = process.cpuUsage(cpu);
  console.log(
    JSON.stringify({
      what,
      seconds: Math.round(performance.now() - startedAt) / 1e3,
      cpuSeconds: Math.round((user + system) / 1e3) / 1e3,
      longestWaitMs,
      problems,
    }),
  );
}

const support = openApp({ dataDir: scratchFolder(cleanUp.add) });
for (const name of numbered(30)) await support.desk.removals.remove(name, { optOut: true });
const file = Buffer.from(await support.desk.files.export());
await support.close();
await measure('30 removals from a team sync file', () => desk.files.import(file, false));
for (let count = 0; count < 20; count++) await backups.create();
await measure('one removal with 20 backups', () => desk.removals.remove('site100.demo', { optOut: true }));
await cleanUp.undo();
