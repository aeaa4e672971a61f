import { barsOf, cellsOf } from './figure-view';
import type { Figure } from '../../shared/reports/reports';
import { html, type Html } from '../base/html';

const WIDTH = 740;
const ROW = 30;
const TOP = 34;
const LABELS_END = 160;
const BARS_WIDTH = 290;

function captionOf({ columns }: Figure, cells: string[]): string {
  const cell = (name: string): string | undefined => cells[columns.indexOf(name)];
  if (cell('percent') === '–') return 'no figure';
  if (cell('checked')) return `${cell('cards')} of ${cell('checked')} (${cell('percent')})`;
  if (cell('lower_percent'))
    return `${cell('percent')} (${cell('lower_percent')} to ${cell('upper_percent')})`;
  return `${cells[1]} (${cell('percent')})`;
}

/** Horizontal bars, with whiskers where the figure has intervals. It stands alone as a file, and inside the page. */
export function chartOf(figure: Figure): Html {
  const cells = cellsOf(figure);
  const x = (length: number): number => Math.round(LABELS_END + 10 + (BARS_WIDTH * length) / 100);
  const rows = (barsOf(figure) ?? []).map(({ length, interval, colour }, index) => {
    const row = cells[index] ?? [];
    const y = TOP + ROW * index + ROW / 2;
    const whisker =
      interval &&
      html`<path d="M${x(interval[0])} ${y - 5}v10m0 -5H${x(interval[1])}m0 -5v10" fill="none" stroke="#1a1e27" stroke-width="1.5"/>`;
    return html`<text x="${LABELS_END}" y="${y + 4.5}" text-anchor="end">${row[0]}</text><rect x="${x(0)}" y="${y - 9}" width="${x(length) - x(0)}" height="18" fill="${colour}" fill-opacity="${interval ? 0.6 : 1}"/>${whisker}<text x="${x(interval?.[1] ?? length) + 8}" y="${y + 4.5}">${captionOf(figure, row)}</text>\n`;
  });
  const height = TOP + ROW * rows.length + 4;
  const summary = cells.map((row) => `${row[0]}: ${captionOf(figure, row)}`).join('; ');
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img" aria-label="${figure.title}. ${summary}" font-family="Inter, system-ui, sans-serif" font-size="13" fill="#1a1e27">
<rect width="${WIDTH}" height="${height}" fill="#fff"/><text y="18" font-size="16" font-weight="700">${figure.title}</text>
${rows}<path d="M${x(0)} ${TOP}V${height - 4}" stroke="#8b93a3"/>
</svg>\n`;
}
