import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { analyser } from '../../electron/backup/removal';
import { identityFrom } from '../../electron/identity/identity-rules';
import { writeStoredList } from '../../electron/lists/stored-list';
import { CardWriter } from '../../electron/store/card-writer';
import { CrawlStore } from '../../electron/store/crawl-store';
import { openDatabase } from '../../electron/store/database';
import { scrub } from '../../electron/store/scrub';
import { readFacts } from '../../shared/cards/cards';
import { CARD, IDENTITY, scratchFolder } from '../support/world';

const NAMES = ['a.demo', 'b.demo'];
const FOUND = {
  facts: readFacts({ json: CARD, shape: 'card-v1', path: '', finalUrl: '', status: 200, header: () => [] }),
  text: JSON.stringify(CARD),
};

/** A real data folder. Its crawls send nothing, and its removals skip the thread that clears files. */
function openMachine(blank, number) {
  const dataDir = scratchFolder(onTestFinished);
  copyFileSync(blank, join(dataDir, 'canvass.db'));
  const db = openDatabase(join(dataDir, 'canvass.db')).exec(
    `UPDATE this_machine SET uid = '${`${number}`.repeat(32)}', name = 'm${number}'`,
  );
  const app = openApp({ dataDir });
  app.backups.scrubEverywhere = async (tombstones) => ({
    erased: scrub(db, tombstones, analyser()),
    backups: 0,
    problems: [],
  });
  const [stored, listed] = [[], new Set()];
  return {
    ...app.desk,
    name: `m${number}`,
    listed,
    stored,
    held: (name) =>
      stored.filter(
        (card) =>
          card.name === name && db.prepare('SELECT domain FROM cards WHERE id = ?').pluck().get(card.id),
      ),
    crawl(name, step) {
      const populationSha256 = writeStoredList(app.folder.lists, [{ rank: 1, name }]);
      const crawlId = new CrawlStore(db).create(
        { provenance: { name: 'list', populationSha256 }, reading: { ranges: [] } },
        identityFrom(IDENTITY),
      );
      listed.add(name);
      if (!app.desk.optOuts.covering(name))
        stored.push({ name, step, id: new CardWriter(db).addFound(crawlId, 1, name, FOUND) });
    },
    close: () => app.close().then(() => db.close()),
  };
}

function checkClaims(body, { machine, name, openedAt }, active, removedAt) {
  const cardsFrom = (step) => active.flatMap((each) => each.held(name)).filter((card) => card.step < step);
  if (/every stored copy|All our systems have applied|carried out a removal/.test(body)) {
    const since = /does not cover anything stored since/.test(body) ? removedAt[name] : openedAt;
    expect(cardsFrom(since), body).toEqual([]);
  }
  if (/gets no more requests/.test(body))
    expect(
      active.every(({ optOuts }) => optOuts.covering(name)),
      body,
    ).toBe(true);
  expect(/is on our opt-out list/.test(body), body).toBe(machine.optOuts.covering(name) !== null);
  expect(Number(/holds (\d+) cop/.exec(body)?.[1] ?? 0), body).toBe(machine.held(name).length);
  if (/holds no card/.test(body) && active.length > 1)
    expect(body).toContain('not yet checked our other systems');
  expect(/list of domains/.test(body), body).toBe(machine.listed.has(name));
  expect(body).not.toMatch(/We hold no|never stored/);
}

const step = fc.record({
  who: fc.nat(2),
  pick: fc.nat(),
  name: fc.constantFrom(NAMES[0], ...NAMES),
  action: fc.constantFrom(
    ...'crawl crawl open open remove remove removeOnly optOut export export import import import retire'.split(
      ' ',
    ),
  ),
});

test('property: every claim of a draft is true of the whole team', async () => {
  const blank = join(scratchFolder(onTestFinished), 'blank.db');
  openDatabase(blank).close();
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(1, 2, 3, 3),
      fc.array(step, { minLength: 12, maxLength: 24 }),
      async (size, steps) => {
        const machines = [1, 2, 3].slice(0, size).map((number) => openMachine(blank, number));
        let active = machines;
        const [files, cases, removedAt] = [[], [], {}];
        const fileOf = async (machine) => Buffer.from(await machine.files.export());
        async function exchangeAll() {
          if (size === 1) return;
          for (const file of await Promise.all(active.map(fileOf)))
            for (const machine of active) await machine.files.import(file, false);
        }
        const replyTo = ({ machine, id }) => machine.cases.get(id).reply.body;
        await exchangeAll();
        for (const [index, { who, pick, name, action }] of steps.entries()) {
          const machine = active[who % active.length];
          if (action === 'crawl') machine.crawl(name, index);
          else if (action === 'open') {
            const draft = {
              kind: 'removal',
              domains: [name],
              sender: null,
              subject: '',
              message: '',
              receivedOn: '2026-01-05',
            };
            cases.push({ machine, name, openedAt: index, id: machine.cases.open(draft) });
          } else if (action.startsWith('remove')) {
            await machine.removals.remove(name, { optOut: action === 'remove' });
            removedAt[name] ??= index;
          } else if (action === 'optOut') machine.optOuts.add([{ entry: name }]);
          else if (action === 'export' && size > 1) files.push({ machine, bytes: await fileOf(machine) });
          else if (action === 'import' && files.length > 0)
            await machine.files.import(files[pick % files.length].bytes, false);
          else if (action === 'retire' && active.length === 3 && pick % 2 === 0) {
            // Its last file is passed on first, and its data folder is then deleted.
            const [last, retired] = [await fileOf(machine), machine];
            active = active.filter((each) => each !== retired);
            await active[0].files.import(last, false);
            active[0].team.retire(retired.name);
          }
          for (const each of cases.filter((each) => active.includes(each.machine))) {
            const body = replyTo(each);
            checkClaims(body, each, active, removedAt);
            if (/statistics still count/.test(body))
              expect(
                machines.some(
                  (other) =>
                    other.stored.filter((card) => card.name === each.name).length >
                    other.held(each.name).length,
                ),
                body,
              ).toBe(true);
            for (const claim of body.match(
              /every stored copy|does not cover|not yet finished|no more requests|holds no card/g,
            ) ?? [])
              seen.add(claim);
          }
        }
        // Once all have heard from all, nothing is still awaited, even after a second click or a follow-up email.
        await exchangeAll();
        await exchangeAll();
        for (const each of cases.filter(({ machine }) => active.includes(machine))) {
          const { machine, name, id } = each;
          if (machine.cases.get(id).history.some(({ removal }) => removal) && machine.held(name).length === 0)
            await machine.removals.remove(name, {
              optOut: machine.optOuts.covering(name) !== null,
              caseId: id,
            });
          machine.optOuts.renew([name]);
          if (!cases.some((other) => other !== each && other.machine === machine && other.name === name))
            expect(replyTo(each)).not.toMatch(/not yet finished|not yet confirmed/);
        }
        await Promise.all(machines.map((machine) => machine.close()));
      },
    ),
    { numRuns: 30 },
  );
  expect(seen.size).toBe(5);
});
