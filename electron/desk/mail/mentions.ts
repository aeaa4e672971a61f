import { parse } from 'tldts';
import { isPublicName, normaliseName, withoutWww } from '../../base/names';
import { isMailProvider, isPlatform } from '../shared-hosts';
import { requestIn, type Sentence } from './sentences';

/** From the surest. Only the surest kind that an email has is ticked, and `unsure` never is. */
export const CERTAINTIES = ['named', 'enclosed', 'linked', 'sender', 'in passing', 'unsure'] as const;
export type Certainty = (typeof CERTAINTIES)[number];

export interface Mention {
  name: string;
  certainty: Certainty;
  words: string;
}

/** Whose words they are: the requester's, those of what came with them, a footer's, or a quote's. */
export type Place = 'request' | 'enclosure' | 'footer' | 'quote';

const CONTEXT_LENGTH = 70;
/** Marks are part of a word: an accent may be stored apart from its letter, and Indic vowels always are. */
const WORD = String.raw`\p{L}\p{M}\p{N}`;
const HOST = new RegExp(
  String.raw`(?<![${WORD}\uFFFD._@/-])(?<scheme>[<+]?https?://)?` +
    String.raw`(?<host>(?:[${WORD}-]{1,63}\.){1,8}\p{L}[${WORD}-]{1,62})(?![${WORD}_.+-]{0,64}[@\uFFFD])` +
    String.raw`(?::\d+)?(?<path>/[^\s<>"]*)?`,
  'giu',
);
/** These scripts put no space beside a name. */
const UNSPACED_RUN =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+/gu;
/** The root, and the files that we ask for, stand for the site. Any other page may be mere reading matter. */
const OWN_PATH = /^\/?[.,;:!?)]*$|^\/(robots\.txt|\.well-known)/;
/** The words before and after a name that set it apart from the request, or offer it as reading. */
const ASIDE_BEFORE =
  /(\b(but not|except( for)?|apart from|other than|unlike)|, not|^like)( [^\s,;]+){0,4} $|\bfor .{1,30} see (\S+ and )?$|\b(learn|read) more at $/i;
const ASIDE_AFTER = /^,? (is|are) (fine|ok|okay)\b/i;
const FILE_NAME = /\.(zip|md|sh|py|mov)$/;

/** Blanks the prose in such a script, and leaves every position as it is. A run that a dot joins to a name is its label. */
function withoutUnspacedProse(text: string): string {
  return text.replace(UNSPACED_RUN, (run: string, at: number) => {
    const end = at + run.length;
    const isLabel =
      /(\.|\/\/|@)$/.test(text.slice(Math.max(0, at - 2), at)) || /^\.\p{L}/u.test(text.slice(end, end + 2));
    return isLabel ? run : ' '.repeat(run.length);
  });
}

/** `isKnown` vouches for a name whose ending is on no list. */
export function mentionsIn(sentence: Sentence, place: Place, isKnown: (host: string) => boolean): Mention[] {
  const { text, form } = sentence;
  const matches = [...withoutUnspacedProse(text).matchAll(HOST)];
  const asks = matches.length > 0 && requestIn([sentence]) !== null;
  return matches.flatMap(({ 0: whole, groups: { scheme = '', host: found = '', path = '' } = {}, index }) => {
    const host = normaliseName(found);
    const isName = scheme !== '' || host.startsWith('www.') || parse(host).isIcann || isKnown(host);
    // "site.Thanks" lacks a space, and "+https://" is how a bot points to its maker.
    if (!isName || !isPublicName(host) || /[a-z]\.[A-Z][a-z]+$/.test(found) || scheme.startsWith('+'))
      return [];
    const isSite = OWN_PATH.test(path);
    if (isPlatform(host) && !isSite) return [];

    const certaintyOf = (): Certainty => {
      if (place === 'quote' || form === 'notice' || (place === 'footer' && !asks)) return 'unsure';
      if (ASIDE_BEFORE.test(text.slice(0, index)) || ASIDE_AFTER.test(text.slice(index + whole.length)))
        return 'unsure';
      if ((isMailProvider(host) || isPlatform(host)) && !(asks && isSite)) return 'unsure';
      if (form === 'log' && !isKnown(host)) return scheme ? 'in passing' : 'enclosed';
      if ((!asks && scheme.startsWith('<')) || (!scheme && FILE_NAME.test(host) && !isKnown(host)))
        return 'in passing';
      if (place === 'enclosure') return 'enclosed';
      return asks || isSite || isKnown(host) ? 'named' : 'linked';
    };
    const [from, to] = [
      Math.max(0, index - CONTEXT_LENGTH),
      index + Math.min(whole.length, 100) + CONTEXT_LENGTH,
    ];
    const words = `${from > 0 ? '…' : ''}${text.slice(from, to)}${to < text.length ? '…' : ''}`;
    return [{ name: withoutWww(host), certainty: certaintyOf(), words }];
  });
}
