import { textOf } from '../../shared/basics/text';
import { canonicalPath, rulesOf, selectGroup, type RobotsLine, type RobotsRules } from '../census/robots';

export interface AgentsPolicy {
  /** Its Allow and Disallow lines. */
  paths: RobotsRules;
  /** The lower of Max-RPS and what Crawl-delay comes to. */
  maxPerSecond: number | null;
  maxRequests: number | null;
  authEndpoint: string | null;
  feedback: string | null;
  /** Canonical path patterns that disallow requests that change state. */
  disallowedActions: string[];
}

/** Many sites answer every path with a page, which may well quote such lines. */
const isHtml = (text: string): boolean =>
  text.trimStart().startsWith('<') || /^<(?:!doctype|html|body)\b/im.test(text);

const least = (numbers: number[]): number | null => numbers.sort((a, b) => a - b)[0] ?? null;

function slowestRate(lines: readonly RobotsLine[]): number | null {
  const rates = lines.map(({ key, value }) =>
    key === 'max-rps' ? Number(value) : key === 'crawl-delay' ? 1 / parseFloat(value) : 0,
  );
  return least(rates.filter((rate) => rate > 0));
}

/** What Crawl-delay in robots.txt comes to. Here it ends a group's list of agents, or it would apply to the next group's. */
export function robotsPerSecond(file: Buffer, agentName: string): number | null {
  return slowestRate(selectGroup(file, agentName, (key) => /^(allow|disallow|crawl-delay)$/.test(key)).lines);
}

/** Other formats share the file's name. So outside a User-agent group, only Allow and Disallow count. */
export function parseAgentsTxt(file: Buffer, agentName: string): AgentsPolicy {
  const policy = isHtml(textOf(file)) ? Buffer.alloc(0) : file;
  const { group, lines, preamble } = selectGroup(policy, agentName, () => true);
  const values = (key: string): string[] =>
    lines.filter((line) => line.key === key && line.value !== '').map(({ value }) => value);
  return {
    paths: rulesOf(group, [...preamble, ...lines]),
    maxPerSecond: slowestRate(lines),
    maxRequests: least(
      values('max-session-requests')
        .map(Number)
        .filter((most) => Number.isInteger(most) && most >= 0),
    ),
    authEndpoint:
      values('auth-endpoint')
        .find((url) => url.startsWith('https://'))
        ?.slice(0, 300) ?? null,
    feedback: values('feedback')[0]?.slice(0, 300) ?? null,
    // A value that is not a path, such as `write`, covers every action.
    disallowedActions: values('disallow-action').map((value) =>
      canonicalPath(/^[/*]/.test(value) ? value : '/', 'pattern'),
    ),
  };
}
