// Times searches in a crawl of 20,000 cards of 5 KB each, and its edition. It needs GNU time.
import { execFileSync } from 'node:child_process';
import { CARD_PATH } from '../../shared/census/method';
import { CardWriter } from '../../electron/store/card-rows';
import { readFacts } from '../../shared/cards/cards';
import { validCard } from '../support/cards';
import { cleanUps, numbered, openWorld } from '../support/world';

const cleanUp = cleanUps();
const world = await openWorld(cleanUp.add, {});
await world.crawl(['first.demo']);
// An edition checks that the totals agree with the cards.
world.db.exec(`UPDATE totals SET outcome = 'card-v1', detail = '', count = 20000`);
const writer = new CardWriter(world.db);
world.db.transaction(() =>
  numbered(20_000).forEach((host, index) => {
    const skills = Array.from({ length: 12 }, (_, skill) => ({
      id: `skill-${skill}-${index % 900}`,
      name: `Skill ${skill}`,
      description: `Finds item ${skill} at ${host}, and ${index % 20 ? 'sells' : 'rents'} it. `.padEnd(
        300,
        'Ships the next day. ',
      ),
      tags: ['shop'],
    }));
    const json = validCard(`https://${host}/a2a`, '', {
      skills,
      provider: { organization: host, url: `https://${host}` },
    });
    const served = {
      json,
      shape: 'card-v1',
      path: CARD_PATH,
      finalUrl: `https://${host}${CARD_PATH}`,
      status: 200,
      header: () => [],
    };
    writer.addFound(1, index + 1, host, { facts: readFacts(served), text: JSON.stringify(json) });
  }),
)();

async function measure(what, query, times = 7) {
  const ms = [];
  let rows;
  while (ms.length < times) {
    const startedAt = performance.now();
    ({ rows } = await world.app.cards.search({ crawlId: 1, ...query }));
    ms.push(Math.round(performance.now() - startedAt));
  }
  console.log(
    JSON.stringify({
      what,
      cards: rows.length,
      medianMs: ms.sort((a, b) => a - b)[times >> 1],
      slowestMs: ms.at(-1),
    }),
  );
}

await measure('storing the analysis, once', {}, 1);
await measure('one card', { search: 'site12345.demo' });
await measure('a phrase', { search: '"rents it"' });
await measure('a word in every card', { search: 'ships' });
await measure('no search', {});
await measure('a filter', { filters: { stage: ['distinct'] } });
const report = ['dist/cli.js', 'report', '--new', '--out', world.scratch, '--data-dir', world.dataDir];
execFileSync('time', ['-f', 'An edition: %e s, %M KiB', process.execPath, ...report], {
  stdio: ['ignore', 'ignore', 'inherit'],
});
await cleanUp.undo();
