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

function searchedText({ domain, finalUrl, provider, shape }: StoredCard, body: string): string {
  const card = objectIn(parseJson(body));
  const texts = [
    [domain, domainToUnicode(domain), finalUrl, provider, objectIn(card.provider).url],
    [card.name, card.description, card.documentationUrl],
    endpointsIn(card, shape).map(({ url }) => url),
    ...arrayIn(card.skills)
      .map(objectIn)
      .map((skill) => [skill.id, skill.name, skill.description, skill.tags, skill.examples]),
  ];
  return folded(
    texts
      .flat(2)
      .filter((text) => typeof text === 'string')
      .join('\n'),
  );
}

/** Every word must occur. One or two Latin letters occur within most words, so they must begin one. */
export function cardMatcher(search: string): (card: StoredCard, body: string) => boolean {
  const tests = folded(search)
    .split(/[\s"]+/)
    .map((word) => word.replace(/^https?:\/\/(?=.)|(?<=.)\/$/g, ''))
    .map((word) => {
      const start = /^[a-z]{1,2}$/.test(word) && new RegExp(`(?<![a-z])${word}`);
      return (text: string) => (start ? start.test(text) : text.includes(word));
    });
  return (card, body) => {
    const text = searchedText(card, body);
    return tests.every((test) => test(text));
  };
}
