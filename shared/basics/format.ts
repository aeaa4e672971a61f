const COUNT = new Intl.NumberFormat('en-US');
const TWO_DIGITS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 2 });
const ONE_DECIMAL = new Intl.NumberFormat('en-US', { maximumFractionDigits: 1 });

export function formatCount(count: number): string {
  return COUNT.format(Math.round(count));
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** Rare events keep their significant digits. */
export function formatPoints(points: number): string {
  return (points < 1 ? TWO_DIGITS : ONE_DECIMAL).format(points);
}

export function formatSignedPoints(points: number): string {
  return `${points > 0 ? '+' : points < 0 ? '−' : ''}${formatPoints(Math.abs(points))}`;
}

/** A share short of the whole never rounds to it. */
export function formatShare(part: number, whole: number): string {
  if (whole === 0) return '–';
  const percent = (100 * part) / whole;
  if (percent === 0 || percent === 100) return `${percent}%`;
  return `${formatPoints(Math.min(percent, 99.9))}%`;
}

/** For what is rare, such as cards: a share under 0.1% is given per million. */
export function formatRate(part: number, whole: number): string {
  const perMillion = (1e6 * part) / whole;
  return perMillion > 0 && perMillion < 1_000
    ? `${perMillion < 10 ? TWO_DIGITS.format(perMillion) : formatCount(perMillion)} per million`
    : formatShare(part, whole);
}

export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const minutes = Math.round(whole / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatMs(ms: number): string {
  return ms < 1000 ? `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 1024 ** 2) return `${(bytes / 1024).toFixed(1)} KiB`;
  return bytes < 1024 ** 3
    ? `${(bytes / 1024 ** 2).toFixed(1)} MiB`
    : `${(bytes / 1024 ** 3).toFixed(1)} GiB`;
}

export function formatTime(iso: string): string {
  return new Date(iso).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });
}

export function formatDate(iso: string): string {
  return new Date(iso).toLocaleDateString('en-GB', { dateStyle: 'medium' });
}

/** Quotes a user's or a site's text in a message, cut to a length that stays readable. */
export function quote(text: string): string {
  return `"${text.length > 60 ? `${text.slice(0, 59)}…` : text}"`;
}

/** An abbreviation such as JSON keeps its capitals. */
export function lowerFirst(text: string): string {
  if (/^.\p{Lu}/u.test(text)) return text;
  return text.charAt(0).toLowerCase() + text.slice(1);
}

/** A column that the terminal and the console can both show. */
export interface TextColumn<Row> {
  heading: string;
  numeric?: boolean;
  cell: (row: Row) => string;
}
