import type { CrawlCards, NumberedCard, RemovedCard } from '../../shared/cards/cards';
import type { HeldCard } from '../../shared/desk/desk';
import { CARD_MEMBERS } from './card-rows';
import type { Database } from './sqlite';

const HELD = 'crawl_id = ? AND domain IS NOT NULL ORDER BY rank';
const WITH_STANDING = `${CARD_MEMBERS}, 'standing', json(standing)`;

/** Reads the cards that crawls found. A removed card has no domain, and is left out. */
export class CardStore {
  constructor(private readonly db: Database) {}

  /** In rank order. */
  held(crawlId: number): NumberedCard[] {
    return this.select(HELD, crawlId);
  }

  /** The same, one at a time. */
  *each(crawlId: number): Generator<NumberedCard> {
    const ids = this.db.values<number>(`SELECT id FROM cards WHERE ${HELD}`, crawlId);
    for (const id of ids) yield* this.select<NumberedCard>('id = ?', id);
  }

  get(id: number): NumberedCard | null {
    return this.select<NumberedCard>('id = ? AND domain IS NOT NULL', id)[0] ?? null;
  }

  /** Every crawl's cards for the domains that end in `name`, newest first. */
  endingIn(name: string): HeldCard[] {
    return this.newestFirst('WHERE substr(domain, -length(:text)) = :text', name);
  }

  /** Every crawl's cards whose text has the given lower-case text, newest first. */
  containing(text: string): HeldCard[] {
    return this.newestFirst('JOIN card_bodies ON card_id = id WHERE instr(lower(body), :text)', text);
  }

  count(crawlId: number, shape: string, range?: string): number {
    const sql = `SELECT count(domain) FROM cards WHERE crawl_id = ? AND shape = ? AND rank_range = coalesce(?, rank_range)`;
    return this.db.value(sql, crawlId, shape, range ?? null) ?? 0;
  }

  domains(): string[] {
    return this.db.values('SELECT DISTINCT domain FROM cards WHERE domain IS NOT NULL');
  }

  ofCrawl(crawlId: number): CrawlCards {
    return { held: this.held(crawlId), ...this.besidesHeld(crawlId) };
  }

  besidesHeld(crawlId: number): Omit<CrawlCards, 'held'> {
    const keptGroups = this.db.prepare<[object], [id: number, group: number]>(
      `SELECT id, group_number FROM cards WHERE crawl_id = :crawlId
       AND group_number IN (SELECT group_number FROM cards WHERE crawl_id = :crawlId AND domain IS NULL)`,
    );
    return {
      removed: this.select<RemovedCard>('crawl_id = ? AND domain IS NULL', crawlId, WITH_STANDING),
      keptGroups: new Map(keptGroups.raw().all({ crawlId })),
      bodyOf: (id) => this.body(id),
    };
  }

  body(id: number): string {
    return this.db.value('SELECT body FROM card_bodies WHERE card_id = ?', id) ?? '';
  }

  private select<Card>(condition: string, id: number, members = CARD_MEMBERS): Card[] {
    const sql = `SELECT json_object(${members}) FROM cards WHERE ${condition}`;
    return this.db.values<string>(sql, id).map((json) => JSON.parse(json) as Card);
  }

  private newestFirst(clauses: string, text: string): HeldCard[] {
    const sql = `SELECT id, crawl_id, domain, shape, name, fetched_at FROM cards ${clauses} ORDER BY id DESC`;
    return this.db.rows(sql, { text });
  }
}
