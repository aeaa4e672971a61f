import { sum } from '../../shared/basics/collections';
import { formatCount } from '../../shared/basics/format';
import { stagesUpTo, type Standing } from '../../shared/cards/analysis';
import { visibilityOf } from '../../shared/census/visibility';
import { cardCount, countOf, type CrawlSummary, type RangeProgress } from '../../shared/crawls/crawls';
import type { Trend, TrendPoint } from '../../shared/reports/study';
import { toCsv } from '../base/csv';
import { html, type Html } from '../base/html';
import { standingsOf } from '../cards/analyse';
import { DomainTable, USUAL_NAME_BYTES } from '../lists/domain-table';
import { CardStore } from '../store/card-store';
import { CrawlTallies } from '../store/crawl-rows';
import { hasCard, shareOf } from './compare';
import { Coverage, isComparable, type Stored } from './coverage';
import { shareIn } from './estimates';

/** The sites that all the crawls checked. Only the shortest list is held in memory, and each of its sites counts its checks. */
async function panelOf(
  sides: readonly Coverage[],
): Promise<{ size: number; has: (site: string) => boolean }> {
  const shortestFirst = sides.toSorted((one, other) => one.crawl.listed - other.crawl.listed);
  const most = shortestFirst[0]?.crawl.listed ?? 0;
  const [sites, checks] = [new DomainTable(most, USUAL_NAME_BYTES * most), new Uint16Array(most)];
  for (const [earlier, side] of shortestFirst.entries())
    await side.forEachTarget(({ site, state }) => {
      if (!isComparable(state)) return;
      const index = earlier === 0 ? sites.add(site, 0) : sites.indexOf(site);
      if (checks[index] === earlier) checks[index] = earlier + 1;
    });
  const size = checks.reduce((count, each) => count + Number(each === sides.length), 0);
  return { size, has: (site) => checks[sites.indexOf(site)] === sides.length };
}

function distinctAmong(standings: readonly (Standing | undefined)[]): number {
  const groups = standings.flatMap((each) =>
    each && stagesUpTo(each.stage).includes('publicEndpoint') ? each.group : [],
  );
  return new Set(groups).size;
}

/** `crawls` are finished, and in date order. */
export async function trendOf(stored: Stored, crawls: readonly CrawlSummary[]): Promise<Trend> {
  const sides = crawls.map((crawl) => new Coverage(stored, crawl));
  const panel = await panelOf(sides);
  const isExact = sides.every((side) => side.isExact);
  const points = sides.map(({ crawl, cards }): TrendPoint => {
    const standings = standingsOf(new CardStore(stored.db).ofCrawl(crawl.id));
    const inPanel = [...cards].flatMap(([site, { id }]) => (panel.has(site) ? [standings.get(id)] : []));
    const inconclusive = new CrawlTallies(stored.db).inconclusive(crawl);
    const unseen = crawl.totals.filter((total) => visibilityOf(total) === 'couldNotSee');
    const blockedIn = ({ range }: RangeProgress): number =>
      countOf(unseen, { range }) + (inconclusive?.get(range) ?? 0);
    return {
      crawlId: crawl.id,
      startedAt: crawl.startedAt,
      checked: crawl.checked,
      cards: cardCount(crawl.totals),
      distinct: distinctAmong([...standings.values()]),
      couldNotSee: sum(crawl.ranges, blockedIn),
      adoption: shareOf(crawl, hasCard),
      blocked: shareIn(crawl.ranges, blockedIn, crawl.list.sample !== null),
      panel: { checked: panel.size, cards: inPanel.length, distinct: distinctAmong(inPanel), isExact },
    };
  });
  const rows = points.map((point) => Object.values(CSV_COLUMNS).map((valueOf) => valueOf(point)));
  return {
    points,
    files: { 'trend.csv': toCsv(Object.keys(CSV_COLUMNS), rows), 'trend.svg': chartOf(points) },
  };
}

const CSV_COLUMNS: Record<string, (point: TrendPoint) => unknown> = {
  crawl: ({ crawlId }) => crawlId,
  started_at: ({ startedAt }) => startedAt,
  checked: ({ checked }) => checked,
  cards: ({ cards }) => cards,
  distinct_cards: ({ distinct }) => distinct,
  blocked_or_unreachable: ({ couldNotSee }) => couldNotSee,
  adoption: ({ adoption }) => adoption.share,
  adoption_low: ({ adoption }) => adoption.interval?.[0],
  adoption_high: ({ adoption }) => adoption.interval?.[1],
  blocked_share: ({ blocked }) => blocked.share,
  panel_checked: ({ panel }) => panel.checked,
  panel_cards: ({ panel }) => panel.cards,
  panel_distinct_cards: ({ panel }) => panel.distinct,
};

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
