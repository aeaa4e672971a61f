import { createHash, hash } from 'node:crypto';
import { groupBy, sum } from '../../shared/basics/collections';
import { RANGES, rangeOf, type Range } from '../../shared/census/ranges';
import { visibilityOf, type Visibility } from '../../shared/census/visibility';
import { cardCount, countOf, type Total } from '../../shared/crawls/crawls';
import { MAX_LIST_ROWS } from '../../shared/crawls/lists';
import { DomainTable } from '../lists/domain-table';
import { parseStoredLine } from '../lists/stored-list';
import { CRAWL_FILE_TABLES } from '../store/table-policies';
import { damaged, forEachLine, type CrawlFile } from './read-crawl-file';
import type { FileSummary } from './schema';

const STORED_LINE = /^[1-9]\d{0,15},/;
/** A longer name is compared by its hash, which has this length. */
const LONGEST_KEY = 44;

const totalOf = (rows: readonly { count: number }[]): number => sum(rows, ({ count }) => count);
const countSeenAs = (totals: readonly Total[], visibility: Visibility): number =>
  totalOf(totals.filter((total) => visibilityOf(total) === visibility));

/** Refuses a file whose list, totals and cards disagree. Whether they are true, only its author knows. */
export async function checkFigures(file: CrawlFile): Promise<void> {
  checkKeys(file.summary);
  await checkLists(file);
  checkRanges(file);
  if (!areTalliesSound(file.summary) || !areCdnsSound(file.summary)) damaged('its totals do not add up');
}

function checkKeys(summary: FileSummary): void {
  for (const [, member] of CRAWL_FILE_TABLES) {
    const keys = new Set<string>();
    for (const row of Reflect.get(summary, member) as Record<string, unknown>[]) {
      const key = Object.keys(row)
        .filter((field) => typeof row[field] !== 'number' || field === 'position')
        .map((field) => row[field])
        .join();
      if (keys.has(key)) damaged('it repeats a row of its totals');
      keys.add(key);
    }
  }
}

async function checkLists({ summary: { list, ranges }, lists, cards }: CrawlFile): Promise<void> {
  const unlisted = new Map(cards.held.map(({ domain, rank }) => [domain, rank]));
  if (unlisted.size < cards.held.length) damaged('a domain has two cards');
  const statedSize = sum(ranges, (each) => each.population);
  let population: DomainTable | undefined;
  for (const [sha256, entry] of lists) {
    const mostNames = Math.min(MAX_LIST_ROWS, statedSize);
    const names = new DomainTable(mostNames, Math.min(entry.uncompressedSize, LONGEST_KEY * mostNames));
    const sizes = new Map<Range, number>();
    const digest = createHash('sha256');
    const checkLine = (line: string, number: number): void => {
      if (number > MAX_LIST_ROWS || !STORED_LINE.test(line))
        damaged(`line ${number} of its list is not valid`);
      if (number > statedSize) damaged('its list is not of the size that it states');
      const { name, rank } = parseStoredLine(line);
      const key = name.length > LONGEST_KEY ? hash('sha256', name, 'base64') : name;
      if (names.has(key) || population?.has(key) === false)
        damaged(`line ${number} of its list is repeated, or is not from the list that it samples`);
      names.add(key, rank);
      sizes.set(rangeOf(rank), (sizes.get(rangeOf(rank)) ?? 0) + 1);
      if (sha256 === list.selectedSha256 && unlisted.get(name) === rank) unlisted.delete(name);
    };
    await forEachLine(entry, checkLine, digest);
    if (digest.digest('hex') !== sha256) damaged('its list does not match its hash');
    const agrees = ({ range, population, listed }: FileSummary['ranges'][number]): boolean =>
      (sha256 !== list.populationSha256 || sizes.get(range) === population) &&
      (sha256 !== list.selectedSha256 || sizes.get(range) === listed) &&
      listed <= population &&
      (list.sample !== null || listed === population);
    if (names.size === 0 || sizes.size !== ranges.length || !ranges.every(agrees))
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
    if (
      totalOf(inRange(totals)) + unprocessed !== listed ||
      claimed !== listed ||
      totalOf(inRange(unseen)) > unprocessed ||
      totalOf(inRange(inconclusive)) > countSeenAs(inRange(totals), 'noCard')
    )
      damaged('its totals do not add up');
    for (const outcome of ['card-v1', 'card-v0.3'] as const)
      if (
        inRange(all).filter(({ shape }) => shape === outcome).length !== countOf(totals, { range, outcome })
      )
        damaged('its cards do not match its totals');
  }
}

function areTalliesSound({ ranges, totals, breakdown, fates, uncheckedPositions }: FileSummary): boolean {
  const listed = sum(ranges, (range) => range.listed);
  const byResult = groupBy(totals, ({ outcome, detail }) => `${outcome} ${detail}`);
  const coversAll = (labels: FileSummary['breakdown']): boolean =>
    sum(labels, ({ checked }) => checked) === totalOf(totals) &&
    sum(labels, ({ cards }) => cards) === cardCount(totals);
  const isAmongTotals = ({ outcome, detail, count, inconclusive }: FileSummary['fates'][number]): boolean =>
    inconclusive <= count && count <= totalOf(byResult.get(`${outcome} ${detail}`) ?? []);
  return (
    [...groupBy(breakdown, ({ heading }) => heading).values()].every(coversAll) &&
    fates.every(isAmongTotals) &&
    uncheckedPositions.every(({ position }) => position < listed)
  );
}

function areCdnsSound({ totals, inconclusive, cdns }: FileSummary): boolean {
  const domains = sum(cdns, (cdn) => cdn.domains);
  // A crawl that began before they were kept has too few, which are never shown.
  if (domains < totalOf(totals)) return true;
  return (
    domains === totalOf(totals) &&
    sum(cdns, (cdn) => cdn.cards) === cardCount(totals) &&
    sum(cdns, (cdn) => cdn.couldNotSee) === countSeenAs(totals, 'couldNotSee') + totalOf(inconclusive) &&
    cdns.every((cdn) => cdn.challenged <= cdn.couldNotSee && cdn.cards + cdn.couldNotSee <= cdn.domains)
  );
}
