import { domainToUnicode } from 'node:url';
import { arrayIn, objectIn, parseJson } from '../../shared/basics/json';
import type { StoredCard } from '../../shared/cards/cards';
import { endpointsIn } from './endpoints';

/** Normalising a run of marks takes quadratic time, and Unicode's stream-safe text has at most 30 in a row. */
const LONG_RUN_OF_MARKS = /([\p{M}\p{Gr_Ext}]{30})[\p{M}\p{Gr_Ext}]+/gu;

/** Without case, accents, widths or an emoji's style. */
const folded = (text: string): string =>
  text
    .replace(LONG_RUN_OF_MARKS, '$1')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]|\ufe0f/g, '')
    .normalize('NFC')
    .toLowerCase();

/** Every card has these in its URL, so they tell none from another. */
const COMMON_URL_PARTS = /https?:\/\/(?=\S)|(?<=\S)\/\.well-known\/agent(-card)?\.json/g;
const PHRASE_OR_WORD = /["“”„][^"“”„]*["“”„]|[^\s"“”„]+/g;
/** Other signs are parts of words, as in C++, C# and .NET. */
const OPENING_PUNCTUATION = /^[([{'‘«¿¡「 ]+/;
const CLOSING_PUNCTUATION = /(?<![.,;:!?/)\]}'’»。、」 ])[.,;:!?/)\]}'’»。、」 ]+$/;

const comparable = (text: string): string =>
  folded(text)
    .replace(COMMON_URL_PARTS, '')
    .replace(/[\s\p{Cc}]+/gu, ' ');

/** What a search looks through. Each field begins a line, so that no phrase spans two. */
export function searchTextOf({ domain, finalUrl, provider, shape }: StoredCard, body: string): string {
  const card = objectIn(parseJson(body));
  const texts = [
    [domain, domainToUnicode(domain), finalUrl, provider, objectIn(card.provider).url],
    [card.name, card.description, card.documentationUrl],
    endpointsIn(card, shape).map(({ url }) => url),
    ...arrayIn(card.skills)
      .map(objectIn)
      .map((skill) => [skill.id, skill.name, skill.description, skill.tags, skill.examples]),
  ];
  const lines = texts.flat(2).filter((text) => typeof text === 'string');
  return [...new Set(lines.map(comparable))].join('\n');
}

/** Every word and every quoted phrase must occur. One or two Latin letters occur within most words, so they must begin one. */
export function cardMatcher(search: string): (searchText: string) => boolean {
  const typed = comparable(search).match(PHRASE_OR_WORD) ?? [];
  const terms = typed.flatMap(
    (term) =>
      term
        .replace(/["“”„]/g, '')
        .replace(OPENING_PUNCTUATION, '')
        .replace(CLOSING_PUNCTUATION, '') || [],
  );
  const tests = (terms.length > 0 ? terms : typed).map((term) => {
    const start = /^[a-z]{1,2}$/.test(term) && new RegExp(`(?<![a-z])${term}`);
    return (text: string) => (start ? start.test(text) : text.includes(term));
  });
  return (text) => tests.every((test) => test(text));
}
