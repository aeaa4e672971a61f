import type { Statement } from 'better-sqlite3';
import type { Standing } from '../../shared/cards/analysis';
import type { CrawlCards, NumberedCard } from '../../shared/cards/cards';
import type { HeldCard } from '../../shared/desk/desk';
import { CARD_MEMBERS } from './card-rows';
import type { Database } from './sqlite';

/** Reads the cards that crawls found. A removed card has no domain, and is left out. */
export class CardStore {
  private readBody?: Statement<[number], string>;

  constructor(private readonly db: Database) {}

  /** In rank order. */
  held(crawlId: number): NumberedCard[] {
    return this.select('crawl_id = ? AND domain IS NOT NULL ORDER BY rank', [crawlId]);
  }

  get(id: number): NumberedCard | null {
    return this.select('id = ? AND domain IS NOT NULL', [id])[0] ?? null;
  }

  /** Every crawl's cards for the domains that end in `name`, newest first. */
  endingIn(name: string): HeldCard[] {
    return this.db
      .prepare<{ name: string }, HeldCard>(
        `SELECT id, crawl_id AS crawlId, domain, shape, name, fetched_at AS fetchedAt FROM cards
         WHERE substr(domain, -length(:name)) = :name ORDER BY id DESC`,
      )
      .all({ name });
  }

  /** Every crawl's cards whose text has the given lower-case text, newest first. */
  containing(text: string): HeldCard[] {
    return this.db
      .prepare<[string], HeldCard>(
        `SELECT id, crawl_id AS crawlId, domain, shape, name, fetched_at AS fetchedAt FROM cards JOIN card_bodies ON card_id = id WHERE instr(lower(body), ?) ORDER BY id DESC`,
      )
      .all(text);
  }

  count(crawlId: number, shape: string, range?: string): number {
    return this.db
      .prepare(
        `SELECT count(domain) FROM cards WHERE crawl_id = ? AND shape = ? AND rank_range = coalesce(?, rank_range)`,
      )
      .pluck()
      .get(crawlId, shape, range ?? null) as number;
  }

  domains(): string[] {
    return this.db
      .prepare<[], string>('SELECT DISTINCT domain FROM cards WHERE domain IS NOT NULL')
      .pluck()
      .all();
  }

  ofCrawl(crawlId: number): CrawlCards {
    const pairs = <Value>(column: string, condition: string): Map<number, Value> =>
      new Map(
        this.db
          .prepare<{ crawlId: number }, [number, Value]>(
            `SELECT id, ${column} FROM cards WHERE crawl_id = :crawlId AND ${condition}`,
          )
          .raw()
          .all({ crawlId }),
      );
    const standings = pairs<string | null>('standing', 'domain IS NULL');
    return {
      held: this.held(crawlId),
      removed: this.select('crawl_id = ? AND domain IS NULL', [crawlId]).map((card) => ({
        ...card,
        standing: JSON.parse(standings.get(card.id) ?? 'null') as Standing | null,
      })),
      keptGroups: pairs(
        'group_number',
        'group_number IN (SELECT group_number FROM cards WHERE crawl_id = :crawlId AND domain IS NULL)',
      ),
      bodyOf: (id) => this.body(id),
    };
  }

  body(id: number): string {
    this.readBody ??= this.db
      .prepare<[number], string>('SELECT body FROM card_bodies WHERE card_id = ?')
      .pluck();
    return this.readBody.get(id) ?? '';
  }

  private select(condition: string, values: unknown[]): NumberedCard[] {
    return this.db
      .prepare<unknown[], string>(`SELECT json_object(${CARD_MEMBERS}) FROM cards WHERE ${condition}`)
      .pluck()
      .all(values)
      .map((json) => JSON.parse(json) as NumberedCard);
  }
}
