import type { StoredCard } from '../../shared/cards';
import { sum } from '../../shared/collections';
import { cardCount, countOf, type CrawlSummary } from '../../shared/crawls';
import { parseJson } from '../../shared/json';
import { OUTCOMES } from '../../shared/outcomes';
import type { Absence, Adoption, CardChange, Comparison, FieldChange } from '../../shared/reports';
import { parseSeedLine, seedLines, verifySeedFile } from '../lists/seed-file';
import type { CardStore } from '../store/card-store';
import { estimateTotal } from './estimates';
import { diffJson } from './json-diff';

type Card = StoredCard & { id: number };

const MOST_FIELDS = 200;

const SETTINGS: Record<string, (crawl: CrawlSummary) => unknown> = {
  'bot names, which robots.txt can treat differently': ({ identity }) => identity.token.toLowerCase(),
  'numbers of top ranks': ({ list }) => list.top,
  samples: ({ list }) => list.sample,
  'pacing between requests': ({ runs }) => [...new Set(runs.map(({ network }) => network.originIntervalMs))],
  'resolvers, ports, allowed networks or certificate authorities': ({ runs }) => [
    ...new Set(
      runs.map(({ network }) =>
        [
          network.dnsServer?.replace(/(?<=\.\d+):\d+$/, ''),
          network.httpsPort === 443,
          network.allowNets,
          network.caFile === null,
        ].join(),
      ),
    ),
  ],
  'releases of Canvass': ({ runs }) => [...new Set(runs.map(({ canvassVersion }) => canvassVersion))],
};

function warningsFor(a: CrawlSummary, b: CrawlSummary): string[] {
  const differing = Object.entries(SETTINGS).filter(
    ([, of]) => JSON.stringify(of(a)) !== JSON.stringify(of(b)),
  );
  return [
    ...differing.map(
      ([what]) => `The crawls used different settings: ${what}. Some differences may come from that alone.`,
    ),
    ...[a, b]
      .filter(({ state }) => state !== 'finished')
      .map(({ id }) => `Crawl ${id} has not finished, so its totals are partial and its cards may yet come.`),
    ...[a, b]
      .filter(({ unprocessed }) => unprocessed > 0)
      .map(
        ({ id, unprocessed }) =>
          `Crawl ${id} left ${unprocessed} domains unprocessed, and a card may be among them.`,
      ),
  ];
}

function adoptionOf({ id, startedAt, totals, ranges, checked, list }: CrawlSummary): Adoption {
  const cards = cardCount(totals);
  const estimated = (): number =>
    estimateTotal(ranges.map((range) => ({ ...range, hits: cardCount(totals, range.range) }))).estimate /
    sum(ranges, ({ population }) => population);
  return {
    crawlId: id,
    startedAt,
    cards,
    checked,
    share: list.sample ? estimated() : cards / (checked || 1),
    isEstimate: list.sample !== null,
  };
}

async function namesAmong(wanted: ReadonlySet<string>, folder: string, sha256: string): Promise<Set<string>> {
  await verifySeedFile(folder, sha256);
  const found = new Set<string>();
  for await (const lines of seedLines(folder, sha256))
    for (const { name } of lines.map(parseSeedLine)) if (wanted.has(name)) found.add(name);
  return found;
}

/** A crawl keeps no result for a domain without a card, so only its lists can say anything of one. */
async function lacking(
  cards: readonly Card[],
  kind: 'new' | 'gone',
  { list }: CrawlSummary,
  folder: string,
): Promise<CardChange[]> {
  if (cards.length === 0) return [];
  const domains = new Set(cards.map(({ domain }) => domain));
  const listed = await namesAmong(domains, folder, list.populationSha256);
  const drawn = list.sample ? await namesAmong(domains, folder, list.seedsSha256) : listed;
  const unlisted: Absence = kind === 'gone' ? 'left the list' : 'joined the list';
  return cards.map(({ domain, shape }) => ({
    domain,
    kind,
    shape,
    fields: [],
    absence: drawn.has(domain)
      ? 'listed, no card recorded'
      : listed.has(domain)
        ? 'not in the sample'
        : unlisted,
  }));
}

function fieldChanges(store: CardStore, before: Card, after: Card): FieldChange[] {
  // An ETag is left out: servers change it at every deployment.
  const serving = ({ path, finalUrl, contentType, cacheControl }: Card): object => ({
    path,
    finalUrl,
    contentType,
    cacheControl,
  });
  const changes = [
    ...diffJson(parseJson(store.body(before.id)), parseJson(store.body(after.id))),
    ...diffJson(serving(before), serving(after), 'served'),
  ];
  const rest = changes.splice(MOST_FIELDS);
  return rest.length > 0
    ? [...changes, { path: `and ${rest.length} more`, before: null, after: null }]
    : changes;
}

export async function compareCrawls(
  a: CrawlSummary,
  b: CrawlSummary,
  all: readonly CrawlSummary[],
  store: CardStore,
  listFolder: string,
): Promise<Comparison> {
  const [before, after] = [a, b].map(
    ({ id }) => new Map(store.find({ crawlId: id }).map((card) => [card.domain, card])),
  ) as [Map<string, Card>, Map<string, Card>];
  const kept = [...after.values()].flatMap((card): CardChange[] => {
    const old = before.get(card.domain);
    return old
      ? [
          {
            domain: card.domain,
            kind: 'changed',
            shape: card.shape,
            absence: null,
            fields: fieldChanges(store, old, card),
          },
        ]
      : [];
  });
  const changed = kept.filter(({ fields }) => fields.length > 0);
  return {
    a: a.id,
    b: b.id,
    warnings: warningsFor(a, b),
    adoption: all
      .filter(({ state }) => state === 'finished')
      .map(adoptionOf)
      .reverse(),
    totals: OUTCOMES.map((outcome) => ({
      outcome,
      a: countOf(a.totals, { outcome }),
      b: countOf(b.totals, { outcome }),
    })),
    changes: [
      ...(await lacking(
        [...after.values()].filter(({ domain }) => !before.has(domain)),
        'new',
        a,
        listFolder,
      )),
      ...(await lacking(
        [...before.values()].filter(({ domain }) => !after.has(domain)),
        'gone',
        b,
        listFolder,
      )),
      ...changed,
    ],
    unchanged: kept.length - changed.length,
  };
}
