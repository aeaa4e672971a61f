import {
  FACETS,
  type CardQuery,
  type CardRow,
  type Facet,
  type FacetCounts,
  type StoredCard,
} from '../../shared/cards';
import type { HeldCard } from '../../shared/desk';
import type { Database } from './sqlite';

type CardRecord = Omit<StoredCard, 'capabilities' | 'signed' | 'securitySchemes' | 'bindings'> & {
  capabilities: string;
  signed: number;
  securitySchemes: string;
  bindings: string;
};

const CARD_COLUMNS = `domain, rank, rank_range AS range, name, shape, path, final_url AS finalUrl, status, skills, capabilities,
  signed, security_schemes AS securitySchemes, bindings, provider, content_type AS contentType,
  cache_control AS cacheControl, etag, fetched_at AS fetchedAt`;

const yesOrNo = (condition: string): string => `iif(${condition}, 'yes', 'no')`;

/** Each facet's value as SQL. With `each`, a card has one value for each row of that table, which is called `item`. */
const FACET_SQL: Record<Facet, { value: string; each?: string; only?: string }> = {
  shape: { value: 'shape' },
  range: { value: 'rank_range' },
  path: { value: 'cards.path' },
  skills: {
    value: `CASE WHEN skills < 2 THEN CAST(skills AS TEXT) WHEN skills <= 5 THEN '2–5' WHEN skills <= 10 THEN '6–10' ELSE 'over 10' END`,
  },
  capability: { value: 'item.key', each: 'json_each(capabilities)', only: 'item.value' },
  signed: { value: yesOrNo('signed') },
  security: {
    value: 'item.value',
    each: `json_each(iif(security_schemes = '[]', '["none"]', security_schemes))`,
  },
  binding: { value: 'item.value', each: `json_each(iif(bindings = '[]', '["none"]', bindings))` },
  provider: { value: `coalesce(provider, 'none')` },
  redirected: { value: yesOrNo(`final_url <> 'https://' || domain || cards.path`) },
  status: { value: 'CAST(status AS TEXT)' },
  contentType: { value: `coalesce(content_type, 'none')` },
  cacheControl: { value: `coalesce(cache_control, 'none')` },
  etag: { value: yesOrNo('etag IS NOT NULL') },
};

const MAX_FACET_VALUES = 50;

/** Reads the cards that crawls found. A removed card has no domain, and is left out. */
export class CardStore {
  constructor(private readonly db: Database) {}

  rows(query: CardQuery): CardRow[] {
    const { sql, values } = conditionFor(query);
    return this.db
      .prepare<unknown[], CardRow>(
        `SELECT id, domain, rank, name, shape, skills, provider FROM cards WHERE ${sql} ORDER BY rank`,
      )
      .all(values);
  }

  /** Each facet is counted without its own filter, so that it shows what choosing another value would add. */
  facets(query: CardQuery): FacetCounts {
    const counts = FACETS.map((facet) => {
      const { value, each, only = 'true' } = FACET_SQL[facet];
      const { sql, values } = conditionFor({ ...query, filters: { ...query.filters, [facet]: [] } });
      const statement = this.db.prepare(
        `SELECT ${value} AS value, count(*) AS count FROM cards${each ? `, ${each} AS item` : ''}
         WHERE ${sql} AND ${only} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${MAX_FACET_VALUES}`,
      );
      return [facet, statement.all(values)];
    });
    return Object.fromEntries(counts) as FacetCounts;
  }

  find(query: CardQuery): (StoredCard & { id: number })[] {
    const { sql, values } = conditionFor(query);
    return this.select(`${sql} ORDER BY rank`, values);
  }

  get(id: number): (StoredCard & { id: number }) | null {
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

  /** All of a crawl's cards, the removed ones too. Those have null for every field that could name them. */
  withRemoved(crawlId: number): (Omit<StoredCard, 'domain'> & { domain: string | null })[] {
    return this.select('crawl_id = ?', [crawlId]);
  }

  body(id: number): string {
    return (
      this.db.prepare<[number], string>('SELECT body FROM card_bodies WHERE card_id = ?').pluck().get(id) ??
      ''
    );
  }

  private select(condition: string, values: unknown[]): (StoredCard & { id: number })[] {
    return this.db
      .prepare<unknown[], CardRecord & { id: number }>(
        `SELECT id, ${CARD_COLUMNS} FROM cards WHERE ${condition}`,
      )
      .all(values)
      .map((record) => ({
        ...record,
        capabilities: JSON.parse(record.capabilities) as Record<string, boolean>,
        signed: record.signed === 1,
        securitySchemes: JSON.parse(record.securitySchemes) as string[],
        bindings: JSON.parse(record.bindings) as string[],
      }));
  }
}

function conditionFor({ crawlId, search = '', filters = {} }: CardQuery): { sql: string; values: unknown[] } {
  const conditions = ['crawl_id = ?', 'domain IS NOT NULL'];
  const values: unknown[] = [crawlId];
  // Each word is quoted, so that nothing typed is read as FTS5 syntax.
  const words = search.split(/[\s"\0]+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  if (words.length > 0) {
    conditions.push(
      '(cards.id IN (SELECT rowid FROM card_search WHERE card_search MATCH ?) OR instr(domain, ?))',
    );
    values.push(words.map((word) => `"${word}"*`).join(' '), search.trim().toLowerCase());
  }
  for (const facet of FACETS) {
    const chosen = filters[facet];
    if (!chosen?.length) continue;
    const { value, each, only = 'true' } = FACET_SQL[facet];
    const isChosen = `${value} IN (SELECT value FROM json_each(?))`;
    conditions.push(each ? `EXISTS (SELECT 1 FROM ${each} AS item WHERE ${only} AND ${isChosen})` : isChosen);
    values.push(JSON.stringify(chosen));
  }
  return { sql: conditions.join(' AND '), values };
}
