import type { Outcome } from './outcomes';

/** One colour for each outcome, everywhere, and always beside its name. Each reads on light and on dark. */
export const OUTCOME_COLOURS: Record<Outcome, string> = {
  'card-v1': '#12a46b',
  'card-v0.3': '#6fd0a4',
  'json-not-card': '#2f8be6',
  'not-json': '#8fbcf0',
  'http-error': '#a3abba',
  'redirect-error': '#9a7ae6',
  timeout: '#efb13c',
  'network-error': '#ea7565',
  'robots-disallowed': '#d680bd',
  'opted-out': '#a8835a',
  'invalid-domain': '#5d6675',
};
