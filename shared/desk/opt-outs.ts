import { Problem } from '../basics/errors';
import { formatCount } from '../basics/format';

/** So many are stored within a lock's patience, fit in a team sync file, and take little of a crawl's memory. */
export const MAX_OPT_OUTS = 50_000;
export const MAX_OPT_OUT_FILE_BYTES = 10 * 1024 * 1024;

export function tooManyOptOuts(): Problem {
  return new Problem(
    'bad-input',
    `Nothing was added: an import can bring the opt-out list to at most ${formatCount(MAX_OPT_OUTS)} entries. Use ranges in place of single addresses, or leave out what is not an opt-out.`,
  );
}

/** `subtree` covers the name and all below it; `hosts` only the name and its `www.` form. */
export type OptOutScope = 'subtree' | 'hosts';

/** Whether a normalised name is an IP address or a CIDR range. No domain has a colon, or ends in a number. */
export const isNetworkName = (name: string): boolean => /:|[./]\d+$/.test(name);

/** What to type to get exactly this name, which may be a public suffix or begin with `www.`. */
export const exactEntry = (name: string): string => (isNetworkName(name) ? name : `www.${name}`);

export interface OptOut {
  /** A domain, an IP address or a CIDR range. */
  name: string;
  scope: OptOutScope;
  reason: string;
  /** The day of the request, as YYYY-MM-DD. */
  requestedOn: string;
}

/** What adding one entry does, or would do. */
export type OptOutChange =
  | { kind: 'add'; entry: string; optOut: OptOut; coveredBy: string | null }
  | { kind: 'widen'; entry: string; optOut: OptOut; before: OptOut }
  | { kind: 'present'; entry: string; optOut: OptOut }
  | { kind: 'invalid'; entry: string; problem: string };

export interface OptOutEvent extends OptOut {
  action: 'added' | 'deleted';
  at: string;
  actor: string;
}

export function describeCover({ name, scope }: Pick<OptOut, 'name' | 'scope'>): string {
  if (isNetworkName(name))
    return `every site at ${name.includes('/') ? 'an address in' : 'the address'} ${name}`;
  return scope === 'subtree'
    ? `${name} and all its subdomains`
    : `only ${name} and www.${name}, since ${name} is a public suffix`;
}
