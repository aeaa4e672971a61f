import { capabilitiesOf, type StoredCard } from '../../shared/cards';
import { parseJson } from '../../shared/json';
import { toCsv } from '../csv';

export function cardsAsCsv(cards: readonly StoredCard[]): string {
  const columns = [
    'domain',
    'rank',
    'range',
    'name',
    'shape',
    'path',
    'finalUrl',
    'status',
    'skills',
    'capabilities',
    'signed',
    'securitySchemes',
    'bindings',
    'provider',
    'contentType',
    'cacheControl',
    'etag',
    'fetchedAt',
  ] as const;
  const rows = cards.map((card) => {
    const cells = {
      ...card,
      capabilities: capabilitiesOf(card).join(' '),
      securitySchemes: card.securitySchemes.join(' '),
      bindings: card.bindings.join(' '),
    };
    return columns.map((column) => cells[column]);
  });
  return toCsv(columns, rows);
}

/** One line of JSON: the facts, and under `card` the card itself. */
export function cardAsJson(card: StoredCard, body: string): string {
  // The body is spliced in as text: a card can nest too deep for JSON.stringify, and hold numbers that it would round.
  const content = parseJson(body) === undefined ? 'null' : body.replace(/[\r\n]\s*/g, '');
  return `${JSON.stringify(card).slice(0, -1)},"card":${content}}`;
}
