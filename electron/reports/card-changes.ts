import type { StoredCard } from '../../shared/cards';
import { changeLabel } from '../../shared/comparison-view';
import type { CrawlSummary } from '../../shared/crawls';
import { parseJson } from '../../shared/json';
import type { Absence, CardChange, Comparison, FieldChange } from '../../shared/reports';
import { parseSeedLine, seedLines, verifySeedFile } from '../lists/seed-file';
import type { CardStore } from '../store/card-store';
import { diffJson } from './json-diff';

type Card = StoredCard & { id: number };

const MOST_FIELDS = 200;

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

/** The cards that are new, gone or changed from crawl `a` to crawl `b`. Those that one of them never asked for come last. */
export async function cardChanges(
  a: CrawlSummary,
  b: CrawlSummary,
  store: CardStore,
  listFolder: string,
): Promise<Pick<Comparison, 'changes' | 'unchanged'>> {
  const cardsOf = ({ id }: CrawlSummary): Map<string, Card> =>
    new Map(store.find({ crawlId: id }).map((card) => [card.domain, card]));
  const [before, after] = [cardsOf(a), cardsOf(b)];
  const onlyIn = (cards: Map<string, Card>, others: Map<string, Card>): Card[] =>
    [...cards.values()].filter(({ domain }) => !others.has(domain));

  const kept = [...after.values()].flatMap((card): CardChange[] => {
    const { domain, shape } = card;
    const old = before.get(domain);
    return old
      ? [{ domain, kind: 'changed', shape, absence: null, fields: fieldChanges(store, old, card) }]
      : [];
  });
  const changed = kept.filter(({ fields }) => fields.length > 0);
  const changes = [
    ...(await lacking(onlyIn(after, before), 'new', a, listFolder)),
    ...(await lacking(onlyIn(before, after), 'gone', b, listFolder)),
    ...changed,
  ];
  return {
    changes: changes.sort(
      (one, other) => Number(changeLabel(one) === 'not asked') - Number(changeLabel(other) === 'not asked'),
    ),
    unchanged: kept.length - changed.length,
  };
}
