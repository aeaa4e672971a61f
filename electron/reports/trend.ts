import { sum } from '../../shared/basics/collections';
import { formatCount } from '../../shared/basics/format';
import { stagesUpTo, type Standing } from '../../shared/cards/analysis';
import { visibilityOf } from '../../shared/census/visibility';
import { cardCount, countOf, type CrawlSummary } from '../../shared/crawls/crawls';
import { ABSENCE } from '../../shared/reports/comparison';
import type { TrendPoint } from '../../shared/reports/study';
import { toCsv } from '../base/csv';
import { html, type Html } from '../base/html';
import { siteOf } from '../base/public-suffix';
import { analyseCards } from '../cards/analyse';
import { DomainTable, USUAL_NAME_BYTES } from '../lists/domain-table';
import { CardStore } from '../store/card-store';
import { CrawlTallies } from '../store/crawl-tallies';
import type { Database } from '../store/sqlite';
import { hasCard, shareOf } from './compare';
import { excludedByNetwork, forEachName, sideOf, targetStates, type Side } from './coverage';
import { shareIn } from './estimates';

interface Panel {
  size: number;
  has: (site: string) => boolean;
  isExact: boolean;
}

/** Only the shortest list is held in memory. Each of its sites counts the crawls that have checked it. */
async function panelOf(sides: readonly Side[], db: Database, folder: string): Promise<Panel> {
  const shortestFirst = sides.toSorted((one, other) => one.crawl.listed - other.crawl.listed);
  const most = shortestFirst[0]?.crawl.listed ?? 0;
  const [sites, checks] = [new DomainTable(most, USUAL_NAME_BYTES * most), new Uint16Array(most)];
  let isExact = sides.every(
    ({ crawl, removedCards }) => removedCards === 0 && excludedByNetwork(crawl).length === 0,
  );
  for (const [earlier, { crawl, cards }] of shortestFirst.entries()) {
    const stateOf = targetStates(db, crawl, null);
    await forEachName(folder, crawl.list.selectedSha256, (target, position) => {
      const [site, state] = [siteOf(target.name), stateOf(target, position)];
      if (state !== 'checked' && !cards.has(site)) {
        if (state !== ABSENCE.unknown) return;
        isExact = false;
      }
      const index = earlier === 0 ? sites.add(site, 0) : sites.indexOf(site);
      if (checks[index] === earlier) checks[index] = earlier + 1;
    });
  }
  const size = checks.reduce((count, each) => count + Number(each === sides.length), 0);
  return { size, has: (site) => checks[sites.indexOf(site)] === sides.length, isExact };
}

function distinctAmong(standings: readonly (Standing | undefined)[]): number {
  const groups = standings.flatMap((each) =>
    each && stagesUpTo(each.stage).includes('publicEndpoint') ? each.group : [],
  );
  return new Set(groups).size;
}

/** `crawls` are finished, and in date order. */
export async function trendOf(
  crawls: readonly CrawlSummary[],
  db: Database,
  folder: string,
): Promise<TrendPoint[]> {
  const sides = crawls.map((crawl) => sideOf(db, crawl));
  const panel = await panelOf(sides, db, folder);
  return sides.map(({ crawl, cards }) => {
    const { all: standings } = analyseCards(new CardStore(db).ofCrawl(crawl.id));
    const inPanel = [...cards].flatMap(([site, { id }]) => (panel.has(site) ? [standings.get(id)] : []));
    const inconclusive = new CrawlTallies(db).inconclusive(crawl);
    const unseen = crawl.totals.filter((total) => visibilityOf(total) === 'couldNotSee');
    const strata = crawl.ranges.map((each) => ({
      ...each,
      hits: countOf(unseen, each) + (inconclusive?.get(each.range) ?? 0),
    }));
    return {
      crawlId: crawl.id,
      startedAt: crawl.startedAt,
      checked: crawl.checked,
      cards: cardCount(crawl.totals),
      distinct: distinctAmong([...standings.values()]),
      couldNotSee: sum(strata, ({ hits }) => hits),
      adoption: shareOf(crawl, hasCard),
      blocked: shareIn(strata, crawl.list.sample !== null),
      panel: {
        checked: panel.size,
        cards: inPanel.length,
        distinct: distinctAmong(inPanel),
        isExact: panel.isExact,
      },
    };
  });
}

export function trendFiles(points: readonly TrendPoint[]): Record<'trend.csv' | 'trend.svg', string> {
  const columns =
    'crawl started_at checked cards distinct_cards blocked_or_unreachable adoption adoption_low adoption_high blocked_share panel_checked panel_cards panel_distinct_cards';
  const rows = points.map(
    ({ crawlId, startedAt, checked, cards, distinct, couldNotSee, adoption, blocked, panel }) => [
      ...[
        crawlId,
        startedAt,
        checked,
        cards,
        distinct,
        couldNotSee,
        adoption.share,
        ...(adoption.interval ?? [null, null]),
      ],
      ...[blocked.share, panel.checked, panel.cards, panel.distinct],
    ],
  );
  return { 'trend.csv': toCsv(columns.split(' '), rows), 'trend.svg': chartOf(points) };
}

const CHART = { width: 720, height: 320, left: 60, right: 660, top: 76, bottom: 284 };
const [BLUE, GREY] = ['#5161e4', '#7d8696'];

/** Only the panel is joined by a line, since each whole crawl has its own list. Samples show their estimates and intervals. */
function chartOf(points: readonly TrendPoint[]): string {
  const { width, height, left, right, top, bottom } = CHART;
  const isSample = points.some(({ adoption }) => adoption.interval);
  const marks = points.map(({ cards, adoption: { share, interval } }) =>
    isSample ? [share ?? 0, ...(interval ?? [])].map((each) => 1e6 * each) : [cards],
  );
  const highest = Math.max(1, ...marks.flat());
  const x = (index: number): number => Math.round(left + ((right - left) * index) / (points.length - 1));
  const y = (value = 0): number => Math.round(bottom - ((bottom - top) * value) / highest);
  const dot = (index: number, value: number, colour: string, labelDy: number): Html =>
    html`<circle cx="${x(index)}" cy="${y(value)}" r="4" fill="${colour}"/><text x="${x(index) + 7}" y="${y(value) + labelDy}" fill="${colour}">${formatCount(value)}</text>`;
  const labelEvery = Math.ceil(points.length / 8);
  const drawn = points.map(({ startedAt, panel }, index) => {
    const [value = 0, low, high] = marks[index] ?? [];
    return html`${high !== undefined && html`<path d="M${x(index)} ${y(low)}V${y(high)}" stroke="${GREY}"/>`}${(isSample || value !== panel.cards) && dot(index, value, GREY, -7)}${!isSample && dot(index, panel.cards, BLUE, 16)}${index % labelEvery === 0 && html`<text x="${x(index)}" y="${height - 4}" text-anchor="middle">${startedAt.slice(0, 10)}</text>`}\n`;
  });
  const key = isSample
    ? html`<tspan fill="${GREY}">● Estimated cards per million domains, with 95% intervals</tspan>`
    : html`<tspan fill="${BLUE}">● On the ${formatCount(points[0]?.panel.checked ?? 0)} domains that all crawls checked</tspan><tspan dx="18" fill="${GREY}">● In the whole crawl</tspan>`;
  const line = points.map(({ panel }, index) => `${x(index)},${y(panel.cards)}`).join(' ');
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="Inter, system-ui, sans-serif" font-size="13" fill="#1a1e27">
<rect width="${width}" height="${height}" fill="#fff"/><text x="16" y="24" font-size="16" font-weight="700">Agent Cards over time</text><text x="16" y="46">${key}</text>
<path d="M${left - 30} ${bottom}H${right + 40}" stroke="#c9ced8"/><text x="12" y="${bottom + 4}">0</text>${!isSample && html`<polyline points="${line}" fill="none" stroke="${BLUE}" stroke-width="2"/>`}
${drawn}</svg>\n`.text;
}
