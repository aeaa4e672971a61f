import { readFacts, type FoundCard } from '../../shared/cards/cards';
import { objectIn, parseJson } from '../../shared/basics/json';
import type { CardPath } from '../../shared/census/method';
import { OUTCOMES, type Classification, type RedirectFault } from '../../shared/census/outcomes';
import type { Obstacles } from '../../shared/census/visibility';
import { headerValues, type Failure } from '../../shared/probes/trace';
import { shapeOf } from '../../shared/cards/declarations';
import type { HttpResponse } from '../net/http/http-exchange';
import { withoutWww } from '../base/names';
import { NO_RULES, parseRobots, type RobotsRules } from './robots';

/** How a step's chain of requests ended. */
export type StepEnd =
  | { kind: 'response'; url: string; response: HttpResponse }
  | { kind: 'redirect-refused'; fault: RedirectFault }
  | { kind: 'failure'; failure: Failure };

export interface DomainResult extends Classification, Obstacles {
  card?: FoundCard;
}

export type RobotsPolicy = { kind: 'rules'; rules: RobotsRules } | { kind: 'stop'; result: Classification };

const ORIGIN_DOWN: Classification = { outcome: 'network-error', detail: '530' };
const MEDIA_TYPE = /^[a-z0-9][a-z0-9!#$&^_.+-]{0,126}\/[a-z0-9][a-z0-9!#$&^_.+-]{0,126}$/;
const UTF8 = new TextDecoder();

export function robotsPolicy(end: StepEnd, token: string): RobotsPolicy {
  if (end.kind === 'failure') return stop({ outcome: end.failure.outcome, detail: end.failure.detail });
  if (end.kind === 'redirect-refused') return stop({ outcome: 'robots-disallowed', detail: 'redirect' });
  const { status, body } = end.response;
  // Rules that cannot be read grant nothing.
  if (body?.end === 'undecodable') return stop({ outcome: 'network-error', detail: 'protocol' });
  if (body) return { kind: 'rules', rules: parseRobots(body.bytes, token, body.end === 'cut') };
  if (status === 530) return stop(ORIGIN_DOWN);
  // Stricter than RFC 9309 §2.3.1.3: a site that asks for less traffic gets no more requests.
  if (status >= 400 && status < 500 && status !== 429) return { kind: 'rules', rules: NO_RULES };
  return stop({ outcome: 'robots-disallowed', detail: String(status) });
}

function stop(result: Classification): RobotsPolicy {
  return { kind: 'stop', result };
}

export function classifyCardStep(end: StepEnd, path: CardPath, domain: string): DomainResult {
  if (end.kind === 'failure') return { outcome: end.failure.outcome, detail: end.failure.detail };
  if (end.kind === 'redirect-refused') return { outcome: 'redirect-error', detail: end.fault };
  const { status, headers, body } = end.response;
  if (!body) return status === 530 ? ORIGIN_DOWN : { outcome: 'http-error', detail: String(status) };

  const contentType = headerValues(headers, 'content-type')[0] ?? null;
  const text = body.end === 'whole' && !opensWithMarkup(body.bytes) ? UTF8.decode(body.bytes) : '';
  const json = text === '' ? undefined : parseJson(text);
  if (json === undefined) return { outcome: 'not-json', detail: mediaTypeDetail(contentType, domain) };
  const shape = shapeOf(json);
  if (shape !== 'card-v1' && shape !== 'card-v0.3') return { outcome: 'json-not-card', detail: shape };

  const header = (name: string): string[] => headerValues(headers, name);
  const facts = readFacts({ json: objectIn(json), shape, path, finalUrl: end.url, status, header });
  return { outcome: shape, detail: null, card: { facts, text } };
}

/** Most bodies that are not JSON are whole home pages, which need not be decoded to tell. */
function opensWithMarkup(bytes: Buffer): boolean {
  return bytes[0] === '<'.charCodeAt(0);
}

function mediaTypeDetail(contentType: string | null, domain: string): string {
  if (!contentType?.trim()) return 'none';
  const mediaType = (contentType.split(';')[0] ?? '').trim().toLowerCase();
  // The detail is stored, so a type that spells out the domain would store a domain without a card.
  return MEDIA_TYPE.test(mediaType) && !mediaType.includes(withoutWww(domain)) ? mediaType : 'invalid';
}

/** Whether the older path's result replaces the first path's. On a tie the first stands. */
export function isMoreInformative(result: Classification, than: Classification): boolean {
  return OUTCOMES.indexOf(result.outcome) < OUTCOMES.indexOf(than.outcome);
}
