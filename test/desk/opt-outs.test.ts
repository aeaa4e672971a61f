import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { scratchFolder } from '../support/world';

function openOptOuts() {
  const app = openApp({ dataDir: scratchFolder(onTestFinished) });
  onTestFinished(app.close);
  return app.desk.optOuts;
}

test.each([
  [{ entry: 'WWW.Shop.com.' }, ['shop.com', 'www.shop.com', 'a.b.shop.com'], ['myshop.com', 'shop.com.au']],
  [{ entry: 'https://eu.shop.com/contact' }, ['eu.shop.com', 'www.eu.shop.com'], ['shop.com', 'us.shop.com']],
  [{ entry: 'Legal <legal@bücher.de>' }, ['xn--bcher-kva.de'], ['bucher.de']],
  [{ entry: 'www.gov.uk' }, ['gov.uk', 'www.gov.uk'], ['hmrc.gov.uk', 'a.www.gov.uk']],
  [{ entry: 'github.io' }, ['github.io'], ['someone.github.io']],
  [{ entry: 'gov.uk', wholeSuffix: true }, ['gov.uk', 'hmrc.gov.uk'], ['co.uk']],
  [{ entry: 'mil', wholeSuffix: true }, ['army.mil'], ['mil.com']],
])('%j covers %j but not %j', (request, covered, free) => {
  const optOuts = openOptOuts();
  optOuts.add([request]);
  expect([...covered, ...free].filter(optOuts.entryFor)).toEqual(covered);
});

test('adds the valid entries of a batch, and says what became of each', () => {
  const optOuts = openOptOuts();
  const requests = [
    { entry: 'a.com', reason: 'first' },
    { entry: 'com' },
    { entry: 'www.a.com', reason: 'second' },
    { entry: 'b.com', requestedOn: '2026-02-30' },
    { entry: 'gov.uk' },
    { entry: 'gov.uk', wholeSuffix: true },
  ];
  expect(optOuts.add(requests).map(({ kind }) => kind)).toEqual([
    'add',
    'invalid',
    'present',
    'invalid',
    'add',
    'widen',
  ]);
  expect(optOuts.all()).toMatchObject([
    { name: 'a.com', reason: 'first' },
    { name: 'gov.uk', scope: 'subtree' },
  ]);
});

test('a deletion can be undone, and all of it is in the history', () => {
  const optOuts = openOptOuts();
  optOuts.add([{ entry: 'a.com', reason: 'asked', requestedOn: '2026-01-02' }]);
  const before = optOuts.all();
  expect(() => optOuts.delete(['a.com', 'shop.a.com'])).toThrow(/the entry a.com covers it/);
  const deleted = optOuts.delete(['www.a.com']);
  expect(optOuts.entryFor('a.com')).toBeNull();
  optOuts.put(deleted);
  expect(optOuts.all()).toEqual(before);
  expect(optOuts.history().map(({ action }) => action)).toEqual(['added', 'deleted', 'added']);
});

test("someone's mailbox or page does not opt out its host", () => {
  const entries = [
    'Kim <kim@gmail.com>',
    'https://www.linkedin.com/company/a',
    'kim@kiln.org',
    'gmail.com',
    'a[.]org',
  ];
  expect(
    openOptOuts()
      .add(entries.map((entry) => ({ entry })))
      .map(({ optOut }) => optOut?.name),
  ).toEqual([undefined, undefined, 'kiln.org', 'gmail.com', 'a.org']);
});

test.each(['https://shop.bücher.de/x?y', 'BÜCH', 'Kim <kim@bücher.de>', 'www.xn--bcher-kva.de', 'by post'])(
  'a search for %s finds its entry',
  (typed) => {
    const optOuts = openOptOuts();
    optOuts.add([{ entry: 'bücher.de', reason: 'By post' }, { entry: 'other.org' }]);
    expect(optOuts.search(typed).map(({ name }) => name)).toEqual(['xn--bcher-kva.de']);
  },
);

test('an addition is taken back although one of its entries has gone', () => {
  const optOuts = openOptOuts();
  const [{ optOut: before }] = optOuts.add([{ entry: 'gov.uk' }]);
  optOuts.add([{ entry: 'a.org' }, { entry: 'b.org' }, { entry: 'gov.uk', wholeSuffix: true }]);
  optOuts.delete(['a.org']);
  optOuts.takeBack([{ name: 'a.org' }, { name: 'b.org' }, { name: 'gov.uk', before }]);
  expect(optOuts.all()).toEqual([before]);
});
