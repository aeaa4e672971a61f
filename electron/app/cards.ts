import { Problem } from '../../shared/basics/errors';
import type {
  AnalysedCard,
  CardQuery,
  CardSelection,
  FoundCards,
  StoredCard,
} from '../../shared/cards/cards';
import type { CardSource, SignatureResult, Validation } from '../../shared/cards/validation';
import { STEP_TIME_MS } from '../../shared/census/method';
import { servedCard } from '../../shared/probes/trace';
import { verdictOf, verdictText } from '../../shared/probes/verdict';
import { validateCard } from '../cards/validate';
import type { Fetcher } from '../net/http/fetcher';
import type { CardStore } from '../store/card-store';
import type { DataFolder } from '../store/data-folder';
import { Analyses } from './analyses';
import type { Crawls } from './crawls';
import type { Probes } from './probes';
import { inReader } from './reader';
import type { Settings } from './settings';

export interface CardsParts {
  folder: DataFolder;
  store: CardStore;
  crawls: Crawls;
  analyses: Analyses;
  probes: Probes;
  settings: Settings;
  optOutFor: (host: string) => string | null;
  /** Whether this is the demo. */
  isSimulated: boolean;
}

/** The cards that crawls found, and the validator. */
export class Cards {
  constructor(private readonly parts: CardsParts) {}

  /** Of the latest crawl if none is named, in rank order. */
  async all(crawlId?: number, search?: string): Promise<{ card: AnalysedCard; body: () => string }[]> {
    const { store, crawls, folder } = this.parts;
    const query = { crawlId: crawls.get(crawlId).id, search };
    await this.parts.analyses.update(query.crawlId);
    const found = await inReader((reader) => reader.findCards(folder, query));
    return found.map(({ id, ...card }) => ({ card, body: () => store.body(id) }));
  }

  count(crawlId: number, shape: string, range?: string): number {
    return this.parts.store.count(crawlId, shape, range);
  }

  get(id: number): { card: StoredCard; body: string } {
    const card = this.parts.store.get(id);
    if (!card) throw new Problem('not-found', 'That card is no longer stored.');
    return { card, body: this.parts.store.body(id) };
  }

  async search(query: CardQuery, signal?: AbortSignal): Promise<FoundCards> {
    await this.parts.analyses.update(query.crawlId);
    return inReader((reader) => reader.searchCards(this.parts.folder, query), signal);
  }

  export(query: CardSelection, format: 'csv' | 'json', signal?: AbortSignal): Promise<string> {
    return inReader((reader) => reader.exportCards(this.parts.folder, query, format), signal);
  }

  /** The card that a domain serves now, and what its verdict does not speak for. */
  async fetch(domain: string): Promise<CardSource & { url: string; caveats: string[] }> {
    const probe = await this.parts.probes.run(domain);
    const served = servedCard(probe);
    if (!served) throw new Problem('not-found', verdictText(probe).replaceAll('\n', ' '));
    return { ...served, caveats: verdictOf(probe).caveats };
  }

  validate({ text, wrappings }: CardSource): Validation {
    return validateCard(text, wrappings, this.parts.isSimulated);
  }

  /** Verifies a card's signatures with the given key, or else with those that it points to. */
  async verify(text: string, supplied: string | null): Promise<SignatureResult[]> {
    const { settings, optOutFor } = this.parts;
    const { verifySignatures } = await import('../cards/verify-signatures');
    const fetch: Fetcher = (url, redirects) =>
      settings.withFetcher((get) => get(url, redirects), STEP_TIME_MS);
    return verifySignatures(text, { supplied, fetch, optOutFor });
  }
}
