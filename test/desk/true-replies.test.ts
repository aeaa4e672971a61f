import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openApp } from '../../electron/app/app';
import { analyser } from '../../electron/backup/removal';
import { identityFrom } from '../../electron/identity/identities';
import { writeStoredList } from '../../electron/lists/stored-list';
import { NOTE_CRAWL_RUN } from '../../electron/store/activity-store';
import { CardWriter } from '../../electron/store/card-rows';
import { CrawlStore } from '../../electron/store/crawl-store';
import { openDatabase } from '../../electron/store/database';
import { scrub } from '../../electron/store/scrub';
import { today } from '../../shared/basics/days';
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
    `UPDATE this_machine SET uid = '${`${number}`.repeat(32)}', name = 'm${number}', sync_secret = randomblob(32)`,
  );
  const app = openApp({ dataDir });
  app.backups.scrubEverywhere = async (tombstones) => ({
    erased: scrub(db, tombstones, analyser()),
    backups: 0,
    problems: [],
  });
  const [stored, listed, runs] = [[], new Set(), []];
  return {
    ...app.desk,
    name: `m${number}`,
    listed,
    stored,
    runs,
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
      new CrawlStore(db).beginRun(crawlId, { network: {}, keyId: '', canvassVersion: '', runtime: '' });
      db.prepare(NOTE_CRAWL_RUN).run(new Date().toISOString(), 3, { crawlId });
      runs.push(Date.now());
      if (!app.desk.optOuts.covering(name))
        stored.push({ name, step, id: new CardWriter(db).addFound(crawlId, 1, name, FOUND) });
    },
    deleteCrawls() {
      for (const { id } of app.crawls.all()) new CrawlStore(db).delete(id);
      listed.clear();
    },
    close: () => app.close().then(() => db.close()),
  };
}

function checkClaims(body, { machine, name }, active, removedAt) {
  const cardsFrom = (step) => active.flatMap((each) => each.held(name)).filter((card) => card.step < step);
  if (/every stored copy|All our systems have applied|carried out a removal/.test(body)) {
    const since = /does not cover anything stored since/.test(body) ? removedAt[name] : Infinity;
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

const MINUTE = 60_000;
const clockOf = (time, hoursAhead = 0) =>
  new Date(time + hoursAhead * 60 * MINUTE).toISOString().slice(0, 19).replace('T', ' ');
/** Ways in which a ticket gives one moment. The steps pass through the turn of a year. */
const SPELLINGS = [
  (time) => `${clockOf(time)} UTC`,
  (time) => `${clockOf(time, -6)} CST`,
  (time) => `${clockOf(time, 5.5)} IST`,
  (time) => `${clockOf(time, 8)} SGT`,
  (time) => `${clockOf(time, -5)} ET`,
  (time) => `${clockOf(time, 1)} Europe/Berlin`,
  (time) => clockOf(time, 9),
  (time) => `${clockOf(time - 20 * MINUTE).slice(0, 16)}-${clockOf(time).slice(11, 16)} UTC`,
  (time) => `${new Date(time).toUTCString().replace(/^.{5}(\d\d) (\w+) \d+/, '$2 $1')}`,
];

const step = fc.record({
  who: fc.nat(2),
  pick: fc.nat(),
  name: fc.constantFrom(NAMES[0], ...NAMES),
  action: fc.constantFrom(
    ...'crawl crawl deleteCrawls ask ask open open remove remove removeOnly optOut export export import import import retire'.split(
      ' ',
    ),
  ),
});

test('property: every claim of a draft is true of the whole team', async () => {
  const blank = join(scratchFolder(onTestFinished), 'blank.db');
  openDatabase(blank).close();
  const seen = new Set();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(1, 2, 3, 3),
      fc.array(step, { minLength: 14, maxLength: 28 }),
      fc.boolean(),
      async (size, steps, startsInSync) => {
        vi.setSystemTime('2025-12-31T23:40Z');
        const machines = [1, 2, 3].slice(0, size).map((number) => openMachine(blank, number));
        let active = machines;
        const [files, cases, removedAt] = [[], [], {}];
        const fileOf = async (machine) => Buffer.from(await machine.files.export());
        async function exchangeAll() {
          if (size === 1) return active[0].team.declareOnlyMachine(true);
          for (const file of await Promise.all(active.map(fileOf)))
            for (const machine of active) await machine.files.import(file, false, true);
        }
        const replyTo = async ({ machine, id }) => (await machine.cases.get(id)).reply.body;
        const reports = [];
        let hasMet = startsInSync;
        if (hasMet) await exchangeAll();
        for (const [index, { who, pick, name, action }] of steps.entries()) {
          const machine = active[who % active.length];
          vi.setSystemTime(Date.now() + (1 + (pick % 6)) * MINUTE);
          const draft = { domains: [name], sender: null, subject: '', message: '', receivedOn: today() };
          // A machine cannot allow for one that it has never heard of, so a team begins with everyone's file.
          if (!hasMet && (hasMet = action === 'import' || action === 'retire')) await exchangeAll();
          if (action === 'crawl') machine.crawl(name, index);
          else if (action === 'deleteCrawls') machine.deleteCrawls();
          else if (action === 'ask') {
            const runs = machines.flatMap((each) => each.runs);
            const time = runs[pick % (runs.length + 1)] ?? Date.now() - (pick % 30) * MINUTE;
            const message = `Your traffic reached us on ${SPELLINGS[pick % SPELLINGS.length](time)}.`;
            const id = machine.cases.open({ ...draft, kind: 'abuse-report', message });
            await machine.signatureChecks.check({ headers: '', host: '', time: '' }, id);
            reports.push({ machine, id, time });
          } else if (action === 'open') {
            cases.push({ machine, name, id: machine.cases.open({ ...draft, kind: 'removal' }) });
          } else if (action.startsWith('remove')) {
            await machine.removals.remove(name, { optOut: action === 'remove' });
            removedAt[name] ??= index;
          } else if (action === 'optOut') machine.optOuts.add([{ entry: name }]);
          else if (action === 'export' && size > 1) files.push({ machine, bytes: await fileOf(machine) });
          else if (action === 'import' && files.length > 0)
            await machine.files.import(files[pick % files.length].bytes, false, true);
          else if (action === 'retire' && active.length === 3 && pick % 2 === 0) {
            // Its last file is passed on first, and its data folder is then deleted.
            const [last, retired] = [await fileOf(machine), machine];
            active = active.filter((each) => each !== retired);
            await active[0].files.import(last, false, true);
            active[0].team.retire(retired.name);
          }
          for (const report of reports.filter((each) => active.includes(each.machine))) {
            const body = await replyTo(report);
            const wasRunning = machines.some(({ runs }) =>
              runs.some((at) => Math.abs(at - report.time) < 4 * MINUTE),
            );
            const [answer] = /no record of a crawl|we were running a crawl|cannot yet say|depends on it/.exec(
              body,
            );
            expect(wasRunning && answer, body).not.toBe('no record of a crawl');
            seen.add(answer);
          }
          for (const each of cases.filter((each) => active.includes(each.machine))) {
            const body = await replyTo(each);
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
        vi.setSystemTime(Date.now() + 10 * MINUTE);
        await exchangeAll();
        await exchangeAll();
        for (const each of cases.filter(({ machine }) => active.includes(machine))) {
          const { machine, name, id } = each;
          if (
            machine.cases.stored(id).history.some(({ removal }) => removal) &&
            machine.held(name).length === 0
          )
            await machine.removals.remove(name, {
              optOut: machine.optOuts.covering(name) !== null,
              caseId: id,
            });
          machine.optOuts.renew([name]);
          if (!cases.some((other) => other !== each && other.machine === machine && other.name === name))
            expect(await replyTo(each)).not.toMatch(/not yet finished|not yet confirmed/);
        }
        for (const report of reports.filter(({ machine }) => active.includes(machine)))
          if (/UTC/.test(report.machine.cases.stored(report.id).message))
            expect(await replyTo(report)).not.toContain('cannot yet say');
        await Promise.all(machines.map((machine) => machine.close()));
      },
    ),
    { numRuns: 30 },
  );
  expect(seen.size).toBe(9);
  // It is bound by the CPU, and a run that outlived its limit would freeze the date of the next file.
}, 600_000);
