import { codeOf, messageOf, notFound, unavailable } from '../../shared/basics/errors';
import type {
  AnalysedCard,
  CardQuery,
  CardSelection,
  FoundCards,
  StoredCard,
} from '../../shared/cards/cards';
import {
  MAX_CARD_FILE_BYTES,
  cardInFile,
  type CardSource,
  type SignatureResult,
  type Validation,
  type ValidateOptions,
} from '../../shared/cards/validation';
import { CARD_ACCEPT, CARD_PATH, MAX_REDIRECTS, STEP_TIME_MS } from '../../shared/census/method';
import { servedCard } from '../../shared/probes/body-kind';
import { verdictOf, verdictText } from '../../shared/probes/verdict';
import { isPublicName, normaliseName } from '../base/names';
import { validateCard } from '../cards/validate';
import { isRedirect } from '../census/redirects';
import { botOf } from '../identity/bot';
import type { Fetcher, Fetched } from '../net/http/fetcher';
import { fetchTypedUrl } from '../net/http/typed-url';
import type { CardStore } from '../store/card-store';
import type { DataFolder } from '../store/data-folder';
import { Analyses } from './analyses';
import type { Crawls } from './crawls';
import { fetchAsBot } from './fetch-as-bot';
import type { Probes } from './probes';
import { inReader } from './reader';
import type { Settings } from './settings';

/** The cards that crawls found, and the validator. */
export class Cards {
  constructor(
    private readonly folder: DataFolder,
    private readonly store: CardStore,
    private readonly crawls: Crawls,
    private readonly analyses: Analyses,
    private readonly probes: Probes,
    private readonly settings: Settings,
    /** Whether this is the demo. */
    private readonly isSimulated: boolean,
  ) {}

  /** Of the latest crawl if none is named, in rank order. */
  async all(crawlId?: number, search?: string): Promise<{ card: AnalysedCard; body: () => string }[]> {
    const query = { crawlId: this.crawls.get(crawlId).id, search };
    await this.analyses.update(query.crawlId);
    const found = await inReader((reader) => reader.findCards(this.folder, query));
    return found.map(({ id, ...card }) => ({ card, body: () => this.store.body(id) }));
  }

  count(crawlId: number, shape: string, range?: string): number {
    return this.store.count(crawlId, shape, range);
  }

  get(id: number): { card: StoredCard; body: string } {
    const card = this.store.get(id);
    if (!card) throw notFound('That card is no longer stored.');
    return { card, body: this.store.body(id) };
  }

  async search(query: CardQuery, signal?: AbortSignal): Promise<FoundCards> {
    await this.analyses.update(query.crawlId);
    return inReader((reader) => reader.searchCards(this.folder, query), signal);
  }

  export(query: CardSelection, format: 'csv' | 'json', signal?: AbortSignal): Promise<string> {
    return inReader((reader) => reader.exportCards(this.folder, query, format), signal);
  }

  /** The card that a domain serves now, and what its verdict does not speak for. */
  async fetch(domain: string): Promise<CardSource & { url: string; caveats: string[] }> {
    const probe = await this.probes.run(domain);
    const served = servedCard(probe);
    if (!served) throw notFound(verdictText(probe).replaceAll('\n', ' '));
    return { ...served, caveats: verdictOf(probe).caveats };
  }

  /** The card at exactly this URL, which may be a private one. Its redirects are not the user's, and so pass the address guard. */
  async fetchUrl(typed: URL): Promise<CardSource & { url: string }> {
    let url = typed;
    for (let hops = 0; ; hops++) {
      const { status, header, body } = await this.request(url, hops === 0).catch((error: unknown) => {
        throw unavailable(
          `${url.href}${hops > 0 ? ', to which it redirects,' : ''} was not read: ${messageOf(error) || codeOf(error)}`,
        );
      });
      if (status >= 200 && status < 300) return { ...cardInFile(body), url: url.href };
      if (
        !isRedirect(status) ||
        hops === MAX_REDIRECTS ||
        !header('location') ||
        !URL.canParse(header('location'), url.href)
      )
        throw notFound(
          `${url.href} answers with status ${status}.${url.pathname === '/' ? ` A card is usually at ${CARD_PATH}.` : ''}`,
        );
      url = new URL(header('location'), url);
    }
  }

  private async request(url: URL, wasTyped: boolean): Promise<Fetched> {
    const host = normaliseName(url.hostname);
    if (this.settings.optOutFor(host)) throw new Error(`${host} is on the opt-out list.`);
    if (!wasTyped) {
      if (url.protocol !== 'https:' || url.port || !isPublicName(host))
        throw new Error(
          'A redirect is followed only to a public https:// address. To check that URL, type it.',
        );
      return fetchAsBot(this.settings, (get) => get(url.href, 0));
    }
    const headers = botOf(this.settings.identities.signer()).headersFor(url.host);
    const transport = this.settings.openTransport();
    return fetchTypedUrl(
      url,
      [['Accept', CARD_ACCEPT], ...headers],
      transport,
      this.settings.network(),
      MAX_CARD_FILE_BYTES,
    ).finally(() => transport.close());
  }

  validate({ text, wrappings }: CardSource, options: ValidateOptions = {}): Validation {
    return validateCard(text, wrappings, { as: options.as, isSimulated: this.isSimulated });
  }

  /** Verifies a card's signatures with the given key, or else with those that it points to. */
  async verify(text: string, supplied: string | null): Promise<SignatureResult[]> {
    const { verifySignatures } = await import('../cards/verify-signatures');
    const fetch: Fetcher = (url, redirects) =>
      fetchAsBot(this.settings, (get) => get(url, redirects), STEP_TIME_MS);
    return verifySignatures(text, { supplied, fetch, optOutFor: this.settings.optOutFor });
  }
}
