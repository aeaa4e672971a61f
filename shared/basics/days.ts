import { quote } from './format';

/** A calendar day in this machine's time zone, as YYYY-MM-DD. */
export function dayOf(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function today(): string {
  return dayOf(new Date());
}

export function isDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

export function notADay(text: string): string {
  return `The date ${quote(text)} is not a day in the form 2026-12-31.`;
}

/** Saturdays and Sundays are skipped. Public holidays differ by country, and are not. */
export function addBusinessDays(day: string, count: number): string {
  const date = new Date(day);
  for (let left = count; left > 0;) {
    date.setUTCDate(date.getUTCDate() + 1);
    if (date.getUTCDay() % 6 !== 0) left--;
  }
  return date.toISOString().slice(0, 10);
}
