import type { HTMLAttributes, ReactNode } from 'react';
import './data.css';
import type { Column } from './Grid';

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  /** The first heads its row. One for buttons has an empty heading. */
  columns: readonly Omit<Column<Row>, 'width'>[];
  /** Rows of totals, with a cell for each column. */
  footer?: readonly (readonly string[])[];
  rowProps?: (row: Row) => HTMLAttributes<HTMLTableRowElement> & { 'data-chosen'?: boolean };
  className?: string;
}

/** A short table, shown whole. For a list of any length, use `Grid`. */
export function Table<Row>({
  label,
  rows,
  columns,
  footer,
  rowProps,
  className = '',
}: TableProps<Row>): ReactNode {
  const cellsOf = (contentOf: (column: (typeof columns)[number], index: number) => ReactNode): ReactNode =>
    columns.map((column, index) => {
      const Cell = index === 0 ? 'th' : 'td';
      return (
        <Cell key={index} className={`${column.numeric ? 'number' : ''} ${column.muted ? 'muted' : ''}`}>
          {contentOf(column, index)}
        </Cell>
      );
    });
  return (
    <table className={`table ${className}`} aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ heading, numeric }, index) =>
            heading ? (
              <th key={index} className={numeric ? 'number' : undefined}>
                {heading}
              </th>
            ) : (
              <td key={index} />
            ),
          )}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index} {...rowProps?.(row)}>
            {cellsOf(({ cell }) => cell(row))}
          </tr>
        ))}
      </tbody>
      <tfoot>
        {footer?.map((cells) => (
          <tr key={cells[0]}>{cellsOf((_, index) => cells[index])}</tr>
        ))}
      </tfoot>
    </table>
  );
}
