import { expect, test } from 'vitest';
import { filterCards } from '../../electron/cards/facets';
import { cardMatcher } from '../../electron/cards/search';
import { validateCard } from '../../electron/cards/validate';
import { validCard } from '../support/cards';

const findingsOf = (card) => validateCard(JSON.stringify(card)).findings;

test('a repeated key is reported, and findings point at the value that counts', () => {
  const text = JSON.stringify(validCard('https://agents.org/a2a', 'Helper')).replace(/}$/, ',\n"name": 5}');
  expect(validateCard(text).findings.filter(({ path }) => path === '$.name')).toMatchObject([
    { severity: 'error', line: 2 },
    { rule: 'repeated-key', line: 2 },
  ]);
});

test.each([
  ['https://github.com/acme/agent', true],
  ['https://agents.org/openapi.json', true],
  ['https://agents.org/a2a', false],
  ['https://agents.md', false],
])('whether the endpoint %s is a document: %s', (url, isDocument) => {
  expect(findingsOf(validCard(url, 'Helper')).some(({ rule }) => rule === 'document-endpoint')).toBe(
    isDocument,
  );
});

test("another protocol's version is not offered as one of A2A", () => {
  const supportedInterfaces = [
    { url: 'https://agents.org/a2a', protocolBinding: 'OPENAPI', protocolVersion: '3.1.0' },
  ];
  const { fix } = findingsOf({ ...validCard('', 'Helper'), supportedInterfaces }).find(
    ({ rule }) => rule === 'protocol-version',
  );
  expect(fix).toContain('such as "1.0"');
});

test.each([
  ['"AI"', 'air quality', false],
  ['"AI"', 'an ai-powered agent', true],
  ['"AI"', '智能ai助手', true],
  ['"助手"', '智能助手们', true],
  ['"C++"', 'c++20', true],
  ['"book"', 'booking', false],
  ["l'agent", 'l’agent', true],
  ['l’agent', "l'agent", true],
])('whether the search %s finds %j: %s', (search, text, isFound) => {
  expect(cardMatcher(search)(text)).toBe(isFound);
});

test('a second stage narrows the first, and invalid cards have a filter', () => {
  const cards = [{ stage: 'served' }, { stage: 'valid' }, { stage: 'distinct' }];
  expect(filterCards(cards, { filters: { stage: ['valid', 'distinct'] } })).toEqual([cards[2]]);
  expect(filterCards(cards, { filters: { stage: ['invalid'] } })).toEqual([cards[0]]);
});
