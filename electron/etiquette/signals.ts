import { headerValues, type Header } from '../../shared/probes/trace';

/** What a publisher asks about the use of a response. */
export interface Signals {
  noStore: boolean;
  noAi: boolean;
  noImageAi: boolean;
}

export const NO_SIGNALS: Signals = { noStore: false, noAi: false, noImageAi: false };

export function withMetaTags({ noStore, noAi, noImageAi }: Signals, robots: string): Signals {
  return {
    noStore,
    noAi: noAi || /\bnoai\b/i.test(robots),
    noImageAi: noImageAi || /\bnoimageai\b/i.test(robots),
  };
}

export function signalsOf(headers: readonly Header[]): Signals {
  const noStore = /\bno-store\b/i.test(headerValues(headers, 'cache-control').join());
  return withMetaTags({ ...NO_SIGNALS, noStore }, headerValues(headers, 'x-robots-tag').join());
}
