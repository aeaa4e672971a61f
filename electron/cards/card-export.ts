import { FACTS, type AnalysedCard } from '../../shared/cards/cards';
import { parseJson } from '../../shared/basics/json';
import { toCsv } from '../base/csv';

const ANALYSIS_COLUMNS = [
  'crawlId',
  'endpoint',
  'protocolVersion',
  'sha256',
  'valid',
  'group',
  'leadsGroup',
  'stage',
  'endpointClass',
  'errors',
] as const;

export function cardsAsCsv(cards: readonly AnalysedCard[]): string {
  return toCsv(
    ['domain', 'rank', 'range', 'name', ...FACTS.map(({ key }) => key), 'fetchedAt', ...ANALYSIS_COLUMNS],
    cards.map((card) => [
      ...[card.domain, card.rank, card.range, card.name],
      ...FACTS.map(({ key, words }) => words?.(card[key]).join(' ') ?? card[key]),
      card.fetchedAt,
      ...ANALYSIS_COLUMNS.map((key) => [card[key]].flat().join(' ')),
    ]),
  );
}

/** One line of JSON: the facts, and under `card` the card itself. */
export function cardAsJson(card: AnalysedCard, body: string): string {
  // The body is spliced in as text: a card can nest too deep for JSON.stringify, and hold numbers that it would round.
  const content = parseJson(body) === undefined ? 'null' : body.replace(/[\r\n]\s*/g, '');
  return `${JSON.stringify(card).slice(0, -1)},"card":${content}}`;
}

/** The same, with all that a site has shaped as text, so that every line has the same columns and types. */
export function cardAsFlatJson(card: AnalysedCard, body: string): string {
  return JSON.stringify(
    { ...card, capabilities: JSON.stringify(card.capabilities), card: body },
    (_key, value: unknown) =>
      // Half a surrogate pair becomes U+FFFD, since DuckDB refuses it.
      typeof value === 'string' ? Buffer.from(value).toString() : value,
  );
}
