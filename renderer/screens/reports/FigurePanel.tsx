import { Code2, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { STAGES } from '../../../shared/cards/analysis';
import { barsOf, cellsOf, columnLabel, type FigureBar } from '../../../shared/reports/figure-view';
import type { Figure } from '../../../shared/reports/reports';
import { hrefOf } from '../../app/route';
import { Button, CopyButton } from '../../components/Button';
import { Code } from '../../components/Code';
import { Stats } from '../../components/data';
import { Panel } from '../../components/layout';
import { showCards } from '../cards/card-filters';
import { openQuery } from './SqlConsole';

function Whisker({ interval }: { interval?: FigureBar['interval'] }): ReactNode {
  return interval && <i style={{ left: `${interval[0]}%`, width: `${interval[1] - interval[0]}%` }} />;
}

/** `crawlId` is set while the edition's crawl is still stored, so that a stage can open its cards. */
export function FigurePanel({
  figure,
  editionId,
  crawlId,
}: {
  figure: Figure;
  editionId: number;
  crawlId?: number;
}): ReactNode {
  const { title, note, sql, columns, rows } = figure;
  const [showsSql, setShowsSql] = useState(false);
  const cells = cellsOf(figure);
  const bars = barsOf(figure);
  const align = (column: number): string | undefined =>
    rows.some((row) => typeof row[column] === 'number') ? 'number' : undefined;
  const actions = (
    <>
      {showsSql && (
        <Button small icon={Play} onClick={() => openQuery({ sql, editionId })}>
          Run
        </Button>
      )}
      {showsSql && <CopyButton text={() => sql} />}
      <Button small look="quiet" icon={Code2} aria-expanded={showsSql} onClick={() => setShowsSql(!showsSql)}>
        SQL
      </Button>
    </>
  );
  return (
    <Panel
      title={title}
      actions={actions}
      className={
        (columns.length > 3 && columns[0] !== 'outcome') || columns.length > 4 ? 'figure wide' : 'figure'
      }
    >
      <p className="muted small">{note}</p>
      {showsSql && <Code label={`The query behind ${title}`} text={sql} />}
      {!bars ? (
        rows[0] ? (
          <Stats stats={columns.map((name, column) => [columnLabel(name), cells[0]?.[column] ?? ''])} />
        ) : (
          <p>None.</p>
        )
      ) : (
        <div className="scroll" tabIndex={0} role="group" aria-label={`Rows of ${title}`}>
          <table className="table">
            <thead>
              <tr>
                {columns.map((name, column) => (
                  <th key={name} className={align(column)}>
                    {columnLabel(name)}
                  </th>
                ))}
                <td />
              </tr>
            </thead>
            <tbody>
              {cells.map((row, index) => (
                <tr key={index}>
                  {row.map((text, column) => (
                    <td key={column} className={align(column)}>
                      {figure.id === 'funnel' && column === 0 && crawlId ? (
                        <a
                          href={hrefOf('cards')}
                          onClick={() => showCards(crawlId, { stage: STAGES.slice(index, index + 1) })}
                        >
                          {text}
                        </a>
                      ) : (
                        text
                      )}
                    </td>
                  ))}
                  <td className="figure-bar">
                    <span style={{ width: `${bars[index]?.length}%`, background: bars[index]?.colour }} />
                    <Whisker interval={bars[index]?.interval} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Panel>
  );
}
