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

/** A letter or a digit of a script that puts spaces between its words. */
const SPACED_LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Hangul}ー])[\p{L}\p{N}\p{M}]`;
const [BEGINS_WORD, ENDS_WORD] = [new RegExp(`^${SPACED_LETTER}`, 'u'), new RegExp(`${SPACED_LETTER}$`, 'u')];

/** A quoted term is whole words. One or two Latin letters occur within most words, so they must begin one. */
function patternFor(term: string, isQuoted: boolean): RegExp {
  const literal = term.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/['’‘]/g, "['’‘]");
  if (!isQuoted) return new RegExp(/^[a-z]{1,2}$/.test(term) ? `(?<![a-z])${literal}` : literal);
  const [before, after] = [
    BEGINS_WORD.test(term) ? `(?<!${SPACED_LETTER})` : '',
    ENDS_WORD.test(term) ? `(?!${SPACED_LETTER})` : '',
  ];
  return new RegExp(before + literal + after, 'u');
}

/** Every word and every quoted phrase must occur. */
export function cardMatcher(search: string): (searchText: string) => boolean {
  const typed = comparable(search).match(PHRASE_OR_WORD) ?? [];
  const trimmed = typed.flatMap((term) => {
    const bare = term
      .replace(/["“”„]/g, '')
      .replace(OPENING_PUNCTUATION, '')
      .replace(CLOSING_PUNCTUATION, '');
    return bare ? patternFor(bare, /^["“”„]/.test(term)) : [];
  });
  const patterns = trimmed.length > 0 ? trimmed : typed.map((term) => patternFor(term, false));
  return (text) => patterns.every((pattern) => pattern.test(text));
}
