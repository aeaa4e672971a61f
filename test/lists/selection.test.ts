import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { prepareList } from '../../electron/lists/prepare-list';
import { sampler } from '../../electron/lists/prepare-list';
import { storedListPath } from '../../electron/lists/stored-list';
import { cliJson } from '../support/cli';
import { byOutcome, openWorld, scratchFolder } from '../support/world';

async function select(selection) {
  const folder = scratchFolder(onTestFinished);
  const source = Buffer.from(
    Array.from({ length: 600 }, (_, index) => `${(600 - index) * 20},n${600 - index}.com\n`).join(''),
  );
  const { provenance, reading } = await prepareList({
    source,
    name: 'list',
    tranco: null,
    selection,
    folder,
  });
  return {
    ...reading,
    ...provenance,
    lines: readFileSync(storedListPath(folder, provenance.selectedSha256), 'utf8').trim().split('\n'),
  };
}

test('top keeps the best-ranked names, wherever the file has them', async () => {
  expect((await select({ top: 2 })).lines).toEqual(['20,n1.com', '40,n2.com']);
});

test("a sample takes so many from each range, and records each range's size", async () => {
  const sample = { perRange: 60, seed: 5 };
  const drawn = await select({ sample });
  expect(drawn).toMatchObject({
    sample,
    ranges: [
      { range: '1-1000', population: 50, listed: 50 },
      { range: '1001-10000', population: 450, listed: 60 },
      { range: '10001-100000', population: 100, listed: 60 },
    ],
  });
  expect(drawn.lines).toHaveLength(170);
  expect((await select({ sample })).lines).toEqual(drawn.lines);
  expect((await select({ sample: { perRange: 60, seed: 6 } })).lines).not.toEqual(drawn.lines);
});

test('every name is as likely to be drawn', () => {
  const counts = Array(10).fill(0);
  for (let seed = 0; seed < 10_000; seed++) {
    const draws = sampler([{ range: '1-1000', population: 10, listed: 3 }], { perRange: 3, seed });
    counts.forEach((_, index) => (counts[index] += Number(draws('1-1000'))));
  }
  // Four standard deviations of a binomial with n = 10,000 and p = 0.3.
  for (const count of counts) expect(Math.abs(count - 3_000)).toBeLessThan(184);
});

test("an earlier crawl's list is taken whole, under its own provenance and within its own top ranks", async () => {
  const world = await openWorld(onTestFinished, () => undefined);
  const file = world.file('odd.csv', '1,a.demo\n2,"not, a name"\n3,b.demo\n4,c.demo\n');
  const [sample] = await cliJson(world.dataDir, 'crawl', file, '--top', '3', '--sample', '1');
  const [whole] = await cliJson(world.dataDir, 'crawl', '--list-of', '1', '--top', '4');
  expect(whole.list).toEqual({
    ...sample.list,
    sample: null,
    isShuffled: undefined,
    selectedSha256: sample.list.populationSha256,
  });
  expect(byOutcome(whole)).toEqual({ 'network-error': 2, 'invalid-domain': 1 });
});

test('a name and its www. form are one site, at the better rank, unless the name is a public suffix', async () => {
  const folder = scratchFolder(onTestFinished);
  const source = Buffer.from(
    '1,www.a.com\n2,b.org\n3,a.com\n4,WWW.b.org\n5,gov.uk\n6,www.gov.uk\n7,www.c.com\n',
  );
  const list = await prepareList({ source, name: 'list', tranco: null, selection: { top: 4 }, folder });
  expect([
    list.reading.repeats,
    readFileSync(storedListPath(folder, list.provenance.selectedSha256), 'utf8'),
  ]).toEqual([2, '1,www.a.com\n2,b.org\n5,gov.uk\n6,www.gov.uk\n']);
});
