import { sum } from '../../shared/basics/collections';
import { parseJson } from '../../shared/basics/json';
import { FACTS, type NumberedCard } from '../../shared/cards/cards';
import { isCard } from '../../shared/census/outcomes';
import { visibilityOf, type Visibility } from '../../shared/census/visibility';
import { isLater, type CrawlSummary } from '../../shared/crawls/crawls';
import { ABSENCE, type CardChange, type CardChanges } from '../../shared/reports/comparison';
import { CardStore } from '../store/card-store';
import { CrawlTallies, type FateRow } from '../store/crawl-tallies';
import type { Database } from '../store/sqlite';
import { FieldTallies, type Wording } from './field-tallies';
import { diffJson } from './json-diff';
import { overlapOf } from './overlap';
import { sideOf, type Side } from './coverage';
import { siteOf } from '../base/public-suffix';

const MOST_FIELDS = 200;
const MOST_TALLIES = 30;

const servingOf = (card: NumberedCard): object =>
  Object.fromEntries(FACTS.filter(({ isCompared }) => isCompared).map(({ key }) => [key, card[key]]));

/** The cards that are new, gone or changed from crawl `a` to crawl `b`. */
export async function cardChanges(
  a: CrawlSummary,
  b: CrawlSummary,
  all: readonly CrawlSummary[],
  db: Database,
  listFolder: string,
  wording: Wording,
): Promise<CardChanges> {
  const store = new CardStore(db);
  const [before, after] = [sideOf(db, a), sideOf(db, b)];
  const { absences, shared } = await overlapOf(before, after, db, listFolder);

  const onlyIn = (side: Side, other: Side, kind: 'new' | 'gone'): CardChange[] =>
    [...side.cards.values()]
      .filter(({ domain }) => !other.cards.has(siteOf(domain)))
      .map(({ id, domain, shape }) => {
        const absence = absences.get(siteOf(domain)) ?? (kind === 'gone' ? ABSENCE.left : ABSENCE.joined);
        const wasAsked = absence === ABSENCE.checked;
        return {
          domain,
          kind: wasAsked ? kind : 'not-asked',
          shape,
          cards: [{ crawlId: side.crawl.id, cardId: id }],
          onlyIn: side.crawl.id,
          absence,
          fields: [],
          fieldCount: 0,
        };
      });

  const tallies = new FieldTallies(wording);
  let room = wording.listingRoom;
  const kept = [...after.cards.values()].flatMap((card): CardChange[] => {
    const { domain, shape } = card;
    const old = before.cards.get(siteOf(domain));
    if (!old) return [];
    const [oldBody, body] = [store.body(old.id), store.body(card.id)];
    const found = [
      ...(oldBody === body ? [] : diffJson(parseJson(oldBody), parseJson(body))),
      ...diffJson(servingOf(old), servingOf(card), 'served', ['served']),
    ];
    tallies.addCard(found);
    const fields = found
      .slice(0, room > 0 ? MOST_FIELDS : 0)
      .map(({ path, before, after }) => ({ path, before, after }));
    room -= JSON.stringify(fields).length;
    const cards = [
      { crawlId: a.id, cardId: old.id },
      { crawlId: b.id, cardId: card.id },
    ];
    return [
      {
        domain,
        kind: 'changed',
        shape,
        cards,
        onlyIn: null,
        absence: null,
        fields,
        fieldCount: found.length,
      },
    ];
  });

  const changed = kept.filter(({ fieldCount }) => fieldCount > 0);
  const changes = [...onlyIn(after, before, 'new'), ...onlyIn(before, after, 'gone'), ...changed].sort(
    (one, other) => Number(one.kind === 'not-asked') - Number(other.kind === 'not-asked'),
  );
  const count = (wanted: CardChange['kind']): number => changes.filter(({ kind }) => kind === wanted).length;
  const unchanged = kept.length - changed.length;
  const { baseline, rows } = new CrawlTallies(db).fates(b);
  const fates = rows.filter(({ outcome }) => !isCard(outcome) && outcome !== 'opted-out');
  // A card that was gone, and has been removed since, still counts, as it does in every total.
  const unnamed = sum(fates, (fate) => fate.count) - count('gone');
  const knowsWhy = baseline === a.uid && unnamed >= 0 && unnamed <= before.removedCards;
  const goneAndRemoved = knowsWhy ? unnamed : 0;
  const heldEarlier = new Set(
    all
      .filter((crawl) => isLater(a, crawl))
      .flatMap(({ id }) => store.held(id).map(({ domain }) => siteOf(domain))),
  );
  const counts = {
    new: count('new'),
    gone: count('gone') + goneAndRemoved,
    changed: changed.length,
    unchanged,
    notAsked: count('not-asked'),
  };
  return {
    changes,
    counts,
    unchanged,
    returned: changes.filter(({ kind, domain }) => kind === 'new' && heldEarlier.has(siteOf(domain))).length,
    goneAndRemoved,
    cannotTell: changes.filter(({ absence }) => absence === ABSENCE.unknown).length,
    whyGone: knowsWhy ? fates.map(({ outcome, detail, count }) => ({ outcome, detail, count })) : null,
    goneAs: knowsWhy && b.challenged !== null ? goneAs(fates) : null,
    changedFields: tallies.top(MOST_TALLIES),
    shared,
  };
}

function goneAs(fates: readonly FateRow[]): CardChanges['goneAs'] {
  const seenAs = (wanted: Visibility): number =>
    sum(fates, (fate) => (visibilityOf(fate) === wanted ? fate.count - fate.inconclusive : 0));
  return {
    withdrawn: seenAs('noCard'),
    blocked: seenAs('couldNotSee') + sum(fates, (fate) => fate.inconclusive),
    noSite: seenAs('noSite'),
  };
}
