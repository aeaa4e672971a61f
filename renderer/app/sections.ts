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
