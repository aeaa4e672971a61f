import { ROBOTS_PATH } from '../../shared/census/method';
import { trimBlanks } from '../../shared/basics/text';
import type { RobotsDecision, RobotsRuleLine } from '../../shared/probes/trace';
import { asUtf8 } from '../base/utf8';

export interface RobotsLine {
  line: number;
  /** In lower case. */
  key: string;
  /** One character for each byte. */
  value: string;
  text: string;
}

/** The lines that apply to one product token. */
export interface RobotsGroup {
  group: RobotsDecision['group'];
  lines: RobotsLine[];
  /** Those before the first group. */
  preamble: RobotsLine[];
}

interface Rule extends Omit<RobotsLine, 'value'> {
  pattern: string;
}

export interface RobotsRules {
  group: RobotsDecision['group'];
  rules: Rule[];
}

export const NO_RULES: RobotsRules = { group: 'none', rules: [] };

const isRule = (key: string): boolean => key === 'allow' || key === 'disallow';
/** A byte order mark, whole or cut short. */
const BOM = /^\xef(?:\xbb\xbf?)?/;
const KEY = /^[ \t]*([a-z-]+)[ \t]*:/i;
const BLANK_OR_COMMENT = /^[ \t]*(?:#|$)/;
const PRODUCT_TOKEN = /^(?:\*(?![^ \t])|[a-z_-]*)/;

/**
 * Merges the groups for `token`, or failing those the groups for `*` (RFC 9309 §2.2.1).
 * Only a line whose key `counts` is kept, and only such a line ends a run of User-agent lines.
 * The key of a line of prose is empty.
 */
export function selectGroup(file: Buffer, token: string, counts: (key: string) => boolean): RobotsGroup {
  const own: RobotsLine[] = [];
  const any: RobotsLine[] = [];
  const preamble: RobotsLine[] = [];
  const wanted = token.toLowerCase();
  let group: RobotsGroup['group'] = 'none';
  let forOwn = false;
  let forAny = false;
  let inHeading = false;
  let hasHeading = false;
  let line = 0;

  for (const source of asUtf8(file)
    .toString('latin1')
    .replace(BOM, '')
    .split(/\r\n?|\n/)) {
    line++;
    const start = KEY.exec(source);
    const key = (start?.[1] ?? '').toLowerCase();
    if (!start && (!counts(key) || BLANK_OR_COMMENT.test(source))) continue;
    const comment = source.indexOf('#');
    const text = comment < 0 ? source : source.slice(0, comment);
    const value = trimBlanks(text.slice(start?.[0].length));
    if (key === 'user-agent') {
      if (!inHeading) forOwn = forAny = false;
      inHeading = hasHeading = true;
      const agent = value.toLowerCase();
      forOwn ||= namesProduct(agent, wanted);
      forAny ||= namesProduct(agent, '*');
      if (forOwn) group = 'own';
      else if (forAny && group === 'none') group = 'any';
    } else if (counts(key)) {
      inHeading = false;
      const kept = forOwn ? own : forAny ? any : hasHeading ? null : preamble;
      kept?.push({ line, key, value, text });
    }
  }
  return { group, lines: group === 'own' ? own : any, preamble };
}

/** A value ends at its first other character, so that `FooBot/1.0` names FooBot. */
function namesProduct(agent: string, token: string): boolean {
  return PRODUCT_TOKEN.exec(agent)?.[0] === token;
}

/** `truncated` says that the size limit cut the file. A shortened Allow would grant too much, so the cut line goes. */
export function wholeLinesOf(served: Buffer, truncated: boolean): Buffer {
  const file = asUtf8(served);
  return truncated ? file.subarray(0, Math.max(file.lastIndexOf(10), file.lastIndexOf(13)) + 1) : file;
}

export function parseRobots(served: Buffer, token: string, truncated = false): RobotsRules {
  const { group, lines } = selectGroup(wholeLinesOf(served, truncated), token, isRule);
  return rulesOf(group, lines);
}

export function rulesOf(group: RobotsRules['group'], lines: readonly RobotsLine[]): RobotsRules {
  const rules = lines
    .filter(({ key, value }) => isRule(key) && value !== '')
    .map(({ line, key, value, text }) => ({ line, key, text, pattern: canonicalPath(value, 'pattern') }));
  return { group, rules };
}

/** `target` is a path with its query. The longest match wins, and Allow wins a tie (RFC 9309 §2.2.2). */
export function decideRobots({ group, rules }: RobotsRules, target: string): RobotsDecision {
  let best: Rule | undefined;
  if (target !== ROBOTS_PATH && rules.length > 0) {
    const path = canonicalPath(Buffer.from(target).toString('latin1'), 'path');
    for (const rule of rules) {
      const lead = rule.pattern.length - (best?.pattern.length ?? 0);
      const wouldWin = lead > 0 || (lead === 0 && rule.key === 'allow' && best?.key !== 'allow');
      if (wouldWin && matchesPattern(rule.pattern, path)) best = rule;
    }
  }
  return {
    target,
    allowed: best?.key !== 'disallow',
    group,
    rule: best ? lineOf(best) : null,
  };
}

/** The rules that would disallow a plain path even beside an Allow line for exactly that path. */
export function rulesStrongerThanAllow({ rules }: RobotsRules, path: string): RobotsRuleLine[] {
  return rules
    .filter(
      ({ key, pattern }) =>
        key === 'disallow' && pattern.length > path.length && matchesPattern(pattern, path),
    )
    .map(lineOf);
}

function lineOf({ line, text }: Rule): RobotsRuleLine {
  return { line, text: Buffer.from(trimBlanks(text), 'latin1').toString() };
}

const UNRESERVED = /[A-Za-z0-9._~-]/;

/**
 * Escapes, and the bytes that a URL cannot hold raw. In a path, `*` and `$` are ordinary characters;
 * in a pattern, so is a `$` that is not last.
 */
const TO_REWRITE = {
  path: /%[0-9a-f]{2}|[^!-~]|["'<>`{}*$]/gi,
  pattern: /%[0-9a-f]{2}|[^!-~]|["'<>`{}]|\$(?!$)/gi,
};

/** One spelling for all that RFC 9309 §2.2.2 treats as equal. Takes one character for each byte. */
export function canonicalPath(bytes: string, role: 'path' | 'pattern'): string {
  return bytes.replace(TO_REWRITE[role], (found) => {
    if (found.length === 1) return `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
    const character = String.fromCharCode(parseInt(found.slice(1), 16));
    return UNRESERVED.test(character) ? character : found.toUpperCase();
  });
}

/**
 * Takes canonical forms. Each literal is sought once, from where the last one ended: the earliest
 * match always leaves the most room for the rest, so no pattern can force backtracking.
 */
export function matchesPattern(pattern: string, path: string): boolean {
  const anchored = pattern.endsWith('$');
  const end = anchored ? pattern.length - 1 : pattern.length;
  let star = pattern.indexOf('*');
  if (star < 0) return anchored ? path === pattern.slice(0, end) : path.startsWith(pattern);
  if (!path.startsWith(pattern.slice(0, star))) return false;

  let matched = star;
  for (;;) {
    const next = pattern.indexOf('*', star + 1);
    const literal = pattern.slice(star + 1, next < 0 ? end : next);
    if (next < 0 && anchored) return path.length - literal.length >= matched && path.endsWith(literal);
    const found = path.indexOf(literal, matched);
    if (found < 0) return false;
    if (next < 0) return true;
    matched = found + literal.length;
    star = next;
  }
}
