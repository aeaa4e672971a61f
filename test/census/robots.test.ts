import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideRobots, parseRobots } from '../../electron/census/robots';
import { matchesPattern } from '../../electron/census/robots';

const decide = (file, path, truncated = false) =>
  decideRobots(parseRobots(Buffer.from(file), 'TestBot', truncated), path);
const forAll = (...rules) => `User-agent: *\n${rules.join('\n')}`;

test.each([
  ['no group allows everything (§2.2.1)', 'Sitemap: /s.xml', '/a', true],
  ['a rule before any group is ignored (§2.2.2)', 'Disallow: /\nUser-agent: *', '/a', true],
  ['the token is matched without case (§2.2.1)', 'user-AGENT: testbot\ndisallow: /', '/a', false],
  ['a version after the token is passed over', 'User-agent: TestBot/9\nDisallow: /', '/a', false],
  [
    'a longer or shorter token is another bot',
    'User-agent: TestBot-News\nUser-agent: Test\nDisallow: /',
    '/a',
    true,
  ],
  ['an empty own group hides * (§2.2.1)', 'User-agent: *\nDisallow: /\nUser-agent: TestBot', '/a', true],
  [
    'own groups are merged (§2.2.1)',
    'User-agent: TestBot\nAllow: /b\nUser-agent: X\nAllow: /\nUser-agent: TestBot\nDisallow: /',
    '/a',
    false,
  ],
  [
    'other records do not end a heading (§2.2.4)',
    'User-agent: *\nCrawl-delay: 5\n\nUser-agent: X\nDisallow: /',
    '/a',
    false,
  ],
  ['an empty Disallow bars nothing', forAll('Disallow:'), '/a', true],
  ['the longest match wins (§2.2.2)', forAll('Allow: /a', 'Disallow: /a/b'), '/a/b/c', false],
  [
    'Allow wins a tie, in either order (§2.2.2)',
    forAll('Disallow: /a', 'Allow: /a', 'Disallow: /a'),
    '/a',
    true,
  ],
  ['paths keep their case (§2.2.2)', forAll('Disallow: /A'), '/a', true],
  ['the query is matched too', forAll('Disallow: /*?id='), '/a?id=1', false],
  ['$ anchors the end (§2.2.3)', forAll('Disallow: /*.json$'), '/a.json?x', true],
  ['a $ elsewhere is literal', forAll('Disallow: /a$b'), '/a$b', false],
  ['%2A is a literal star (§2.2.3)', forAll('Disallow: /a%2a'), '/a*', false],
  [
    'unreserved escapes are decoded (§2.2.2)',
    forAll('Disallow: /%2Ewell-known/'),
    '/.well-known/agent.json',
    false,
  ],
  ['%2F is not a slash (§2.2.2)', forAll('Disallow: /a%2Fb'), '/a/b', true],
  ['UTF-8 matches its escapes, even ending in 0xA0', forAll('Disallow: /voilà'), '/voil%c3%a0', false],
  ['a comment ends a rule', forAll('Disallow: /a # old'), '/a', false],
  ['a lone CR ends a line (§2.2)', 'User-agent: *\rDisallow: /', '/a', false],
  ['a byte order mark is skipped', `\ufeff${forAll('Disallow: /')}`, '/a', false],
  ['robots.txt itself is always allowed (§2.2.2)', forAll('Disallow: /'), '/robots.txt', true],
])('%s', (_rule, file, path, allowed) => {
  expect(decide(file, path).allowed).toBe(allowed);
});

test('reports the line that decided', () => {
  expect(decide('# hello\r\nUser-agent: TestBot\r\n\r\nDisallow: /\r\n  Allow: /ä # ours\r\n', '/ä')).toEqual(
    {
      target: '/ä',
      allowed: true,
      group: 'own',
      rule: { line: 5, text: 'Allow: /ä' },
    },
  );
});

test('drops the line that the size limit cut', () => {
  const file = forAll('Disallow: /', 'Allow: /.well');
  expect([decide(file, '/.well-known', false).allowed, decide(file, '/.well-known', true).allowed]).toEqual([
    true,
    false,
  ]);
});

test('answers on input that makes a backtracking matcher run for ever', () => {
  const stars = Array.from({ length: 2_000 }, () => `Disallow: /${'*a'.repeat(100)}*b`);
  expect(decide(forAll(...stars), `/${'a'.repeat(2_000)}`).allowed).toBe(true);
  expect(decide('User-agent: *\n'.repeat(15_000) + 'Disallow: /x\n'.repeat(22_000), '/x').allowed).toBe(
    false,
  );
});

const word = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
const pattern = fc
  .tuple(word('a', 'b', '/', '*'), fc.constantFrom('', '$'))
  .map(([body, end]) => `/${body}${end}`);
const path = word('a', 'b', '/').map((body) => `/${body}`);
const byExpression = (source, target) => new RegExp(`^${source.replaceAll('*', '.*')}`).test(target);

test('property: a pattern matches as its regular expression does', () => {
  fc.assert(
    fc.property(
      pattern,
      path,
      (source, target) => matchesPattern(source, target) === byExpression(source, target),
    ),
    { numRuns: 5_000 },
  );
});

test('property: the longest matching rule decides, whatever the order', () => {
  const rules = fc.array(fc.record({ allow: fc.boolean(), source: pattern }), { maxLength: 8 });
  fc.assert(
    fc.property(rules, path, (all, target) => {
      const [best] = all
        .filter(({ source }) => byExpression(source, target))
        .sort((a, b) => b.source.length - a.source.length || +b.allow - +a.allow);
      const lines = all.map(({ allow, source }) => `${allow ? 'Allow' : 'Disallow'}: ${source}`);
      for (const order of [lines, lines.toReversed()])
        expect(decide(forAll(...order), target).allowed).toBe(best?.allow ?? true);
    }),
  );
});

test('property: bytes before a group never change what the group says', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 300 }), (noise) => {
      expect(
        decide(Buffer.concat([noise, Buffer.from('\nUser-agent: TestBot\nDisallow: /')]), '/a').allowed,
      ).toBe(false);
    }),
  );
});
