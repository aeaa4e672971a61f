export const MAX_OPT_OUT_BATCH = 1_000_000;
export const MAX_OPT_OUT_FILE_BYTES = 200 * 1024 * 1024;

/** `subtree` covers the name and all below it; `hosts` only the name and its `www.` form. */
export type OptOutScope = 'subtree' | 'hosts';

export interface OptOut {
  name: string;
  scope: OptOutScope;
  reason: string;
  /** The day of the request, as YYYY-MM-DD. */
  requestedOn: string;
}

export interface OptOutRequest {
  /** As typed: a name, a URL or an email address. */
  entry: string;
  reason?: string;
  requestedOn?: string;
  wholeSuffix?: boolean;
  /** Set for a row of a file that has no name. */
  line?: number;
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
  return scope === 'subtree'
    ? `${name} and all its subdomains`
    : `only ${name} and www.${name}, since ${name} is a public suffix`;
}
