import { ROBOTS_PATH } from '../../shared/census/method';
import { trimBlanks } from '../../shared/basics/text';
import type { RobotsDecision, RobotsRuleLine } from '../../shared/probes/trace';
import { asUtf8 } from '../base/utf8';
import { canonicalPath, matchesPattern } from './robots-pattern';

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
}

interface Rule extends RobotsLine {
  pattern: string;
}

export interface RobotsRules {
  group: RobotsDecision['group'];
  rules: Rule[];
}

export const NO_RULES: RobotsRules = { group: 'none', rules: [] };

const RULE_KEYS: ReadonlySet<string> = new Set(['allow', 'disallow']);
/** A byte order mark, whole or cut short. */
const BOM = /^\xef(?:\xbb\xbf?)?/;
const KEY = /^[ \t]*([a-z-]+)[ \t]*:/i;
const PRODUCT_TOKEN = /^(?:\*(?![^ \t])|[a-z_-]*)/;

/**
 * Merges the groups for `token`, or failing those the groups for `*` (RFC 9309 §2.2.1).
 * Only a line with one of `keys` is kept, and only such a line ends a run of User-agent lines.
 */
export function selectGroup(
  file: Buffer,
  token: string,
  keys: ReadonlySet<string>,
  namesToken = namesProduct,
): RobotsGroup {
  const own: RobotsLine[] = [];
  const any: RobotsLine[] = [];
  const wanted = token.toLowerCase();
  let group: RobotsGroup['group'] = 'none';
  let forOwn = false;
  let forAny = false;
  let inHeading = false;
  let line = 0;

  for (const source of asUtf8(file)
    .toString('latin1')
    .replace(BOM, '')
    .split(/\r\n?|\n/)) {
    line++;
    const start = KEY.exec(source);
    if (!start) continue;
    const key = (start[1] ?? '').toLowerCase();
    const comment = source.indexOf('#');
    const text = comment < 0 ? source : source.slice(0, comment);
    const value = trimBlanks(text.slice(start[0].length));
    if (key === 'user-agent') {
      if (!inHeading) forOwn = forAny = false;
      inHeading = true;
      const agent = value.toLowerCase();
      forOwn ||= namesToken(agent, wanted);
      forAny ||= namesProduct(agent, '*');
      if (forOwn) group = 'own';
      else if (forAny && group === 'none') group = 'any';
    } else if (keys.has(key)) {
      inHeading = false;
      if (forOwn || forAny) (forOwn ? own : any).push({ line, key, value, text });
    }
  }
  return { group, lines: group === 'own' ? own : any };
}

/** A value ends at its first other character, so that `FooBot/1.0` names FooBot. */
function namesProduct(agent: string, token: string): boolean {
  return PRODUCT_TOKEN.exec(agent)?.[0] === token;
}

/** `truncated` says that the size limit cut the file. A shortened Allow would grant too much, so the cut line goes. */
export function parseRobots(served: Buffer, token: string, truncated = false): RobotsRules {
  const file = asUtf8(served);
  const whole = truncated ? file.subarray(0, Math.max(file.lastIndexOf(10), file.lastIndexOf(13)) + 1) : file;
  const { group, lines } = selectGroup(whole, token, RULE_KEYS);
  const rules = lines
    .filter(({ value }) => value !== '')
    .map(({ line, key, value, text }) => ({
      line,
      key,
      value,
      text,
      pattern: canonicalPath(value, 'pattern'),
    }));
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
