import { badInput, Problem } from '../basics/errors';
import { formatCount } from '../basics/format';

/** So many are stored within a lock's patience, fit in a team sync file, and take little of a crawl's memory. */
export const MAX_OPT_OUTS = 50_000;
export const MAX_OPT_OUT_FILE_BYTES = 10 * 1024 * 1024;

export function tooManyOptOuts(): Problem {
  return badInput(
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

const COMMENT = /(^|\s)(#|\/\/).*/;
const SPACED_RANGE = /(?<=\d\.\d{1,3}|:[\da-f]{0,4}) {0,3}([-–/]) {0,3}(?=\d)/g;

/** Names as people paste them: on lines, or between commas, semicolons or spaces. A plain word before an `<address>` is a person's name. */
export function splitNames(text: string): string[] {
  return text.split('\n').flatMap((line) => {
    const words =
      line
        .replace(COMMENT, '')
        .replace(SPACED_RANGE, '$1')
        .match(/<[^<>]+>|[^\s,;<>]+/g) ?? [];
    const lastAddress = words.findLastIndex((word) => word.startsWith('<'));
    const names = words.filter((word, index) => index >= lastAddress || /\w[.:]+\S*\w|^</.test(word));
    return [...new Set(names.map((word) => word.replace(/^[<"']|[>"']$/g, '')))];
  });
}
