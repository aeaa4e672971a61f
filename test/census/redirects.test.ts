import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideRedirect, targetKey, urlOf } from '../../electron/census/redirects';

const FROM = { host: 'a.com', path: '/dir/start' };
const context = (more = {}) => ({
  domain: 'a.com',
  hopsFollowed: 0,
  isOptedOut: () => false,
  robotsAllow: (path) => !path.startsWith('/barred'),
  wasRequested: (target) => targetKey(target) === targetKey(FROM),
  ...more,
});
const decide = (locations, more = {}) => {
  const decision = decideRedirect(FROM, [locations].flat(), context(more));
  return decision.kind === 'follow' ? urlOf(decision.target) : decision.fault;
};

test.each([
  ['next?x=1#part', 'https://a.com/dir/next?x=1'],
  ['//WWW.A.com.:443/é', 'https://www.a.com/%C3%A9'],
  [['/same', '/same'], 'https://a.com/same'],
  [[], 'bad-location'],
  ['', 'bad-location'],
  [['/one', '/two'], 'bad-location'],
  ['mailto:me@a.com', 'bad-location'],
  [`/${'a'.repeat(9_000)}`, 'bad-location'],
  ['http://me@b.com:81/barred', 'cross-host'],
  ['https://www.www.a.com/', 'cross-host'],
  ['https://a.com@b.com/', 'cross-host'],
  ['/\\b.com/', 'cross-host'],
  ['http://me@a.com:81/barred', 'not-https'],
  ['https://me@a.com:81/barred', 'bad-port'],
  ['https://me@a.com/barred', 'credentials'],
  ['/barred', 'robots-disallowed'],
  ['/dir/%73tart#again', 'already-requested'],
])('Location %#: %s', (location, expected) => {
  expect(decide(location)).toBe(expected);
});

test('an opt-out outranks robots.txt, and the hop limit comes last', () => {
  expect(decide('/barred', { isOptedOut: () => true })).toBe('opted-out');
  expect([decide('/new', { hopsFollowed: 3 }), decide('start', { hopsFollowed: 3 })]).toEqual([
    'too-many',
    'already-requested',
  ]);
});

test('property: whatever is followed is HTTPS, on the site, allowed and new', () => {
  const piece = fc.constantFrom(
    'https:',
    'http:',
    '//',
    '/',
    '\\',
    'a.com',
    'www.',
    'b.',
    '@',
    ':443',
    ':8',
    '.',
    '..',
    'barred',
    'dir/start',
    '?',
    '#',
    '%2e',
    ' ',
    '\t',
  );
  let followed = 0;
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const decision = decideRedirect(FROM, [pieces.join('')], context());
      if (decision.kind === 'refuse') return;
      followed++;
      expect(new URL(urlOf(decision.target)).origin).toMatch(/^https:\/\/(www\.)?a\.com$/);
      expect(decision.target.path).toMatch(/^\/(?!barred)[!-"$-~]*$/);
      expect(decision.target).not.toEqual(FROM);
    }),
    { numRuns: 3_000 },
  );
  expect(followed).toBeGreaterThan(500);
});
