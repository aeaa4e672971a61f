import { create } from 'zustand';

function readRoute(): string[] {
  try {
    return location.hash.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [];
  }
}

/** The parts of the address after `#/`, such as `['crawls', '3']`. */
export const useRoute = create<string[]>(readRoute);

let holds = 0;

/** Until the returned function is called, only the code that is running can change the screen. */
export function holdRoute(): () => void {
  holds++;
  return () => void holds--;
}

export const isRouteHeld = (): boolean => holds > 0;

window.addEventListener('hashchange', () =>
  isRouteHeld() ? location.replace(hrefOf(...useRoute.getState())) : useRoute.setState(readRoute(), true),
);

export function hrefOf(...parts: (string | number)[]): string {
  return `#/${parts.map(encodeURIComponent).join('/')}`;
}

export function go(...parts: (string | number)[]): void {
  location.hash = hrefOf(...parts);
  useRoute.setState(readRoute(), true);
}

/** Without a step in the history. */
export function replaceRoute(...parts: (string | number)[]): void {
  location.replace(hrefOf(...parts));
  useRoute.setState(readRoute(), true);
}

/** The screens that have sections, each by its part of the address. */
export const SECTIONS = {
  desk: {
    'look-up': 'Look-up',
    cases: 'Cases',
    'opt-outs': 'Opt-outs',
    history: 'Opt-out history',
    signature: 'Was this us?',
    team: 'Team',
  },
  reports: {
    editions: 'Editions',
    compare: 'Compare',
    trend: 'Trend',
    reconcile: 'Reconcile',
    sql: 'SQL',
    validator: 'Card validator',
  },
  visits: { log: 'Visits', publishers: 'Publishers', agent: 'Agent' },
  settings: {
    identity: 'Identity',
    keys: 'Keys and site kit',
    network: 'Network',
    data: 'Data folder',
    backups: 'Backups',
    appearance: 'Appearance',
  },
};
