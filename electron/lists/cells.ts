import { nameIn } from '../base/names';

const PLAIN = /^[#']?(\d+)(?:[.,]0{0,2})?$/;
/** Groups of three, or of two as in India, with any of the usual separators. */
const GROUPED = /^(\d{1,3}([,.'’\s])(?:\d{2,3}\2)*\d{3})(?:[.,]0{1,2})?$/;
const SCIENTIFIC = /^\d(?:\.(\d+))?e\+?(\d\d?)$/i;
const TOTAL = /^((grand |sub-?)?tota(ls?|le|al)|sum(me|a)?|gesamt\w*)\b(?![.-]\w)/i;
const DOTTED_NAME = /^[\p{L}\p{N}\uFFFD_*-]+(?:\.[\p{L}\p{N}\uFFFD_*-]*)+$/u;

/** The whole number in a cell, however a spreadsheet formats it. */
export function numberIn(written: string): number | null {
  // Chinese and Japanese keyboards type full-width digits.
  const cell = /[０-９]/.test(written) ? written.normalize('NFKC') : written;
  const digits = PLAIN.exec(cell)?.[1] ?? GROUPED.exec(cell)?.[1]?.replace(/\D/g, '');
  const value = digits !== undefined || isExactScientific(cell) ? Number(digits ?? cell) : NaN;
  return Number.isSafeInteger(value) ? value : null;
}

export function isNumber(cell: string): boolean {
  return numberIn(cell) !== null;
}

export function isRankAndText(cells: readonly string[]): boolean {
  return cells.length === 2 && cells.filter(isNumber).length === 1 && cells.every(Boolean);
}

/** R writes `1e+05` only for exactly that, but a spreadsheet's `1.23E+05` has lost digits. */
function isExactScientific(cell: string): boolean {
  const [, decimals, exponent] = SCIENTIFIC.exec(cell) ?? [];
  return exponent !== undefined && (decimals === undefined || decimals.length >= Number(exponent));
}

/** Whether a cell is meant as a domain name, valid or not. */
export function looksLikeName(cell: string): boolean {
  const name = nameIn(cell);
  return DOTTED_NAME.test(name) && /\.[^.]*\p{L}[^.]*$/u.test(name) && !/\.\d+e\d*$/.test(name);
}

/** Empty, or what R, pandas or a spreadsheet writes for a missing value. */
export function isBlank(cell: string): boolean {
  return /^(#?n\/?a|nan|null|none|-|)$/i.test(cell);
}

/** The row with which a spreadsheet sums a column. */
export function isTotalRow(cells: readonly string[]): boolean {
  return cells.some((cell) => TOTAL.test(cell)) && !cells.some(looksLikeName);
}

/** A heading's words in lower case, for comparing with known ones. */
export function labelOf(cell: string): string {
  return cell
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/\(.*\)|[\s_:.-]+/g, ' ')
    .trim();
}

/** Common Crawl writes example.com as com.example. */
export const REVERSED_LABEL = /^((host|domain) rev(ersed)?|rev(ersed)? (host|domain)( name)?)$/;

/** Best first. */
export const NAME_LABELS = [
  REVERSED_LABEL,
  /^(\w+ ){0,2}(domains?|domaines?|dom[aä]nen?|dom[ií]nios?|domein|domena)( ?names?)?$/,
  /^(host ?names?|hosts?|fqdn|pld)$/,
  /^(web ?)?(sites?|seiten?|sitios?)( name| web)?$/,
  /^((\w+ )?urls?|origins?|address|names?)$/,
];

export const RANK_LABELS = [
  /^((global|tranco|overall) ?)?(rank|ranking|rang|rango|platz)$/,
  /^(position|pos|posici[oó]n|place|harmonicc pos)$/,
  /^(#|no|nr|number|index|\w+ rank)$/,
];

export function columnLabelled(cells: readonly string[], labels: readonly RegExp[]): number | null {
  const found = labels
    .map((label) => cells.findIndex((cell) => label.test(labelOf(cell))))
    .find((index) => index >= 0);
  return found ?? null;
}
