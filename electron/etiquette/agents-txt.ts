import { selectGroup } from '../census/robots';
import { canonicalPath } from '../census/robots-pattern';

export interface AgentsPolicy {
  maxPerSecond: number | null;
  maxRequests: number | null;
  authEndpoint: string | null;
  feedback: string | null;
  /** Canonical path patterns that disallow requests that change state. */
  disallowedActions: string[];
}

const KEYS: ReadonlySet<string> = new Set([
  'max-rps',
  'max-session-requests',
  'auth-endpoint',
  'feedback',
  'disallow-action',
]);

/** Only lines in a User-agent group count, so other formats that share the name, and HTML, are no policy. */
export function parseAgentsTxt(file: Buffer, agentName: string): AgentsPolicy {
  const { lines } = selectGroup(file, agentName, KEYS);
  const values = (key: string): string[] =>
    lines.filter((line) => line.key === key && line.value !== '').map(({ value }) => value);
  const least = (key: string, isValid: (value: number) => boolean): number | null =>
    values(key)
      .map(Number)
      .filter(isValid)
      .sort((a, b) => a - b)[0] ?? null;
  return {
    maxPerSecond: least('max-rps', (value) => value > 0),
    maxRequests: least('max-session-requests', (value) => Number.isInteger(value) && value >= 0),
    authEndpoint:
      values('auth-endpoint')
        .find((url) => url.startsWith('https://'))
        ?.slice(0, 300) ?? null,
    feedback: values('feedback')[0]?.slice(0, 300) ?? null,
    disallowedActions: values('disallow-action').map((pattern) => canonicalPath(pattern, 'pattern')),
  };
}
