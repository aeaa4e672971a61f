const LONGEST_MS = 365 * 86_400_000;

/** Milliseconds to wait, from seconds or an HTTP date; null if it is neither. */
export function retryAfterMs(header: string | undefined, wallNow: number): number | null {
  const text = header?.trim() ?? '';
  const ms = /^\d+$/.test(text)
    ? Number(text) * 1000
    : /[a-z]{3}.*\d\d:\d\d/i.test(text)
      ? Date.parse(text) - wallNow
      : NaN;
  return Number.isNaN(ms) ? null : Math.min(LONGEST_MS, Math.max(0, ms));
}
