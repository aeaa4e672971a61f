// What a body is, from its media type, its first bytes and its structure. The words on a page say nothing of that.
import { parseJson, isObject } from '../basics/json';
import { shapeOf } from '../cards/declarations';
import type { CardSource } from '../cards/validation';
import { LEGACY_CARD_PATH, CARD_PATH } from '../census/method';
import { decidingRequest, lastRequestOf, responseHeader, type RequestTrace, type ProbeResult } from './trace';

const DOCUMENT_START = /^\s*(<!--[^]{0,2000}?-->\s*){0,3}<(!doctype|html|head|body|\?xml)\b/i;
const CARD_KEYS = /^(skills|capabilities|supported_?interfaces|protocol_?version)$/i;
const MOST_STARTS = 20;

export const opensAsJson = (text: string): boolean => /^\s*[{[]/.test(text);

export const textOfBody = ({ body }: RequestTrace): string => (body?.wrapped ?? body)?.text ?? '';

/** Where an object could begin that runs to the text's last brace. */
export const objectStartsIn = (text: string): number[] =>
  [...text.matchAll(/\{(?=\s*")/g)].slice(0, MOST_STARTS).map(({ index }) => index);

export const hasCardKeys = (json: unknown): boolean =>
  isObject(json) && Object.keys(json).some((key) => CARD_KEYS.test(key));

/** What an envelope, an array or a JSON string holds. */
export function membersOf(json: unknown): unknown[] {
  return typeof json === 'string' ? [parseJson(json)] : Object.values(json ?? {});
}

const isCardLike = (json: unknown): boolean =>
  /card/.test(shapeOf(json)) || hasCardKeys(json) || membersOf(json).some(hasCardKeys);

/** Whether a response is an attempt at a card, sound or not. */
export function holdsCard(request: RequestTrace): boolean {
  const text = textOfBody(request);
  const json = parseJson(text);
  if (json !== undefined) return isCardLike(json);
  if (opensAsJson(text)) return true;
  const starts = DOCUMENT_START.test(text) ? [] : objectStartsIn(text);
  if (/json/i.test(responseHeader(request, 'content-type').join())) return starts.length > 0;
  // A server's warning can come before the card. A page that embeds JSON goes on after it.
  return text.trimEnd().endsWith('}') && starts.some((start) => isCardLike(parseJson(text.slice(start))));
}

/** What a site served as its card, whether or not the census counts it. A web page or an error is no attempt at one. */
export function servedCard({ card, trace }: ProbeResult): (CardSource & { url: string }) | null {
  const answers = ([CARD_PATH, LEGACY_CARD_PATH] as const)
    .flatMap((path) => lastRequestOf(trace, path) ?? [])
    .filter(({ response, body }) => response && response.status < 300 && body?.bytes);
  const chosen = card
    ? decidingRequest(trace)
    : (answers.find(holdsCard) ?? answers.find(({ body }) => !/^\s*</.test(body?.text ?? '')));
  if (!chosen?.body || chosen.body.truncated) return null;
  return { url: chosen.url, ...(chosen.body.wrapped ?? { text: chosen.body.text, wrappings: [] }) };
}
