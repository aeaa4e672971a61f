import { groupBy, sum } from '../../shared/basics/collections';
import { RANGES, rangeOf, type Range } from '../../shared/census/ranges';
import { visibilityOf } from '../../shared/census/visibility';
import { cardCount, countOf } from '../../shared/crawls/crawls';
import { MAX_LIST_ROWS } from '../../shared/crawls/lists';
import { DomainTable } from '../lists/domain-table';
import { parseStoredLine } from '../lists/stored-list';
import { CRAWL_FILE_TABLES } from '../store/table-policies';
import { damaged, linesIn, type CrawlFile } from './read-crawl-file';
import type { FileSummary } from './schema';

const STORED_LINE = /^[1-9]\d{0,15},/;

/** Refuses a file whose list, totals and cards disagree. Whether they are true, only its author knows. */
export function checkFigures(file: CrawlFile): void {
  checkKeys(file.summary);
  checkLists(file);
  checkRanges(file);
  checkTallies(file.summary);
}

function checkKeys(summary: FileSummary): void {
  for (const [, member] of CRAWL_FILE_TABLES) {
    const rows = Reflect.get(summary, member) as object[];
    const keys = rows.map((row) =>
      Object.entries(row)
        .filter(([field, value]) => typeof value !== 'number' || field === 'position')
        .join(),
    );
    if (new Set(keys).size < keys.length) damaged('it repeats a row of its totals');
  }
}

function checkLists({ summary: { list, ranges }, lists, cards }: CrawlFile): void {
  const unlisted = new Map(cards.held.map(({ domain, rank }) => [domain, rank]));
  if (unlisted.size < cards.held.length) damaged('a domain has two cards');
  const statedSize = sum(ranges, (each) => each.population);
  let population: DomainTable | undefined;
  for (const [sha256, bytes] of lists) {
    const names = new DomainTable(Math.min(MAX_LIST_ROWS, statedSize), bytes.length);
    const sizes = new Map<Range, number>();
    let lines = 0;
    for (const line of linesIn(bytes)) {
      if (++lines > MAX_LIST_ROWS || !STORED_LINE.test(line))
        damaged(`line ${lines} of its list is not valid`);
      const { name, rank } = parseStoredLine(line);
      if (lines > statedSize) damaged('its list is not of the size that it states');
      if (names.has(name) || population?.has(name) === false)
        damaged(`line ${lines} of its list is repeated, or is not from the list that it samples`);
      names.add(name, rank);
      sizes.set(rangeOf(rank), (sizes.get(rangeOf(rank)) ?? 0) + 1);
      if (sha256 === list.selectedSha256 && unlisted.get(name) === rank) unlisted.delete(name);
    }
    const agrees = ({ range, population, listed }: FileSummary['ranges'][number]): boolean =>
      (sha256 !== list.populationSha256 || sizes.get(range) === population) &&
      (sha256 !== list.selectedSha256 || sizes.get(range) === listed) &&
      listed <= population &&
      (list.sample !== null || listed === population);
    if (lines === 0 || sizes.size !== ranges.length || !ranges.every(agrees))
      damaged('its list is not of the size that it states');
    population ??= names;
  }
  if (unlisted.size > 0) damaged('it has a card for a domain that is not on its list');
}

function checkRanges({ summary: { ranges, totals, unseen, inconclusive }, cards }: CrawlFile): void {
  const all = [...cards.held, ...cards.removed];
  for (const range of RANGES) {
    const { listed = 0, claimed = 0, unprocessed = 0 } = ranges.find((each) => each.range === range) ?? {};
    const inRange = <Row extends { range: Range }>(rows: readonly Row[]): Row[] =>
      rows.filter((row) => row.range === range);
    const noCard = countOf(
      totals.filter((total) => visibilityOf(total) === 'noCard'),
      { range },
    );
    if (
      countOf(totals, { range }) + unprocessed !== listed ||
      claimed !== listed ||
      sum(inRange(unseen), ({ count }) => count) > unprocessed ||
      sum(inRange(inconclusive), ({ count }) => count) > noCard
    )
      damaged('its totals do not add up');
    for (const outcome of ['card-v1', 'card-v0.3'] as const)
      if (
        inRange(all).filter(({ shape }) => shape === outcome).length !== countOf(totals, { range, outcome })
      )
        damaged('its cards do not match its totals');
  }
}

function checkTallies({
  ranges,
  totals,
  inconclusive,
  cdns,
  breakdown,
  fates,
  uncheckedPositions,
}: FileSummary): void {
  const couldNotSee =
    countOf(
      totals.filter((total) => visibilityOf(total) === 'couldNotSee'),
      {},
    ) + sum(inconclusive, ({ count }) => count);
  const listed = sum(ranges, (range) => range.listed);
  const byResult = new Map(
    [...groupBy(totals, ({ outcome, detail }) => `${outcome} ${detail}`)].map(([key, rows]) => [
      key,
      countOf(rows, {}),
    ]),
  );
  const areCdnsSound =
    // A crawl that began before they were kept has too few, which are never shown.
    sum(cdns, (cdn) => cdn.domains) < countOf(totals, {}) ||
    (sum(cdns, (cdn) => cdn.domains) === countOf(totals, {}) &&
      sum(cdns, (cdn) => cdn.cards) === cardCount(totals) &&
      sum(cdns, (cdn) => cdn.couldNotSee) === couldNotSee &&
      cdns.every((cdn) => cdn.challenged <= cdn.couldNotSee && cdn.cards + cdn.couldNotSee <= cdn.domains));
  if (
    !areCdnsSound ||
    [...groupBy(breakdown, ({ heading }) => heading).values()].some(
      (rows) =>
        sum(rows, ({ checked }) => checked) !== countOf(totals, {}) ||
        sum(rows, ({ cards }) => cards) !== cardCount(totals),
    ) ||
    fates.some(
      ({ outcome, detail, count, inconclusive }) =>
        inconclusive > count || count > (byResult.get(`${outcome} ${detail}`) ?? 0),
    ) ||
    uncheckedPositions.some(({ position }) => position >= listed)
  )
    damaged('its totals do not add up');
}
