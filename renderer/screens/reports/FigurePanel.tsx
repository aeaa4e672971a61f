import { Code2, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { barsOf, cellsOf, columnLabel } from '../../../shared/figure-view';
import type { Figure } from '../../../shared/reports';
import { Button, CopyButton } from '../../components/Button';
import { Code } from '../../components/Code';
import { Stats } from '../../components/data';
import { Panel } from '../../components/layout';
import { openQuery } from './SqlConsole';

export function FigurePanel({ figure, editionId }: { figure: Figure; editionId: number }): ReactNode {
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
    <Panel title={title} actions={actions} className={columns.length > 4 ? 'figure wide' : 'figure'}>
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
                      {text}
                    </td>
                  ))}
                  <td className="figure-bar">
                    <span style={{ width: `${bars[index]?.length}%`, background: bars[index]?.colour }} />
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
