import { useVirtualizer } from '@tanstack/react-virtual';
import type { HTMLAttributes } from 'react';
import { Fragment, useId, useMemo, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { OUTCOME_COLOURS, OUTCOME_TEXT, type Outcome } from '../../shared/census/outcomes';
import './data.css';
import type { Tone } from './states';

/** A colour, always beside its name. */
function Swatch({ colour, name }: { colour?: string; name: string }): ReactNode {
  return (
    <span className="outcome">
      {colour && <span className="swatch" style={{ background: colour }} />}
      {name}
    </span>
  );
}

export function OutcomeTag({ outcome }: { outcome: Outcome | null }): ReactNode {
  if (!outcome) return <Swatch name="No verdict" />;
  return <Swatch colour={OUTCOME_COLOURS[outcome]} name={OUTCOME_TEXT[outcome].label} />;
}

export function Legend({ entries }: { entries: readonly { colour: string; name: string }[] }): ReactNode {
  return (
    <div className="legend muted">
      {entries.map((entry) => (
        <Swatch key={entry.name} {...entry} />
      ))}
    </div>
  );
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function Badges({ values }: { values: readonly string[] }): ReactNode {
  if (values.length === 0) return <span className="muted">None</span>;
  return (
    <span className="row flow">
      {values.slice(0, 40).map((value, index) => (
        <Badge key={index}>{value.slice(0, 100)}</Badge>
      ))}
      {values.length > 40 && <span className="muted">and {values.length - 40} more</span>}
    </span>
  );
}

interface FactsProps {
  facts: readonly (readonly [label: string, value: ReactNode])[];
  mono?: boolean;
}

/** Labelled values. One that is absent is left out. */
export function Facts({ facts, mono }: FactsProps): ReactNode {
  return (
    <dl className={mono ? 'facts mono' : 'facts'}>
      {facts.map(([label, value], index) =>
        value === null || value === undefined || value === false ? null : (
          <Fragment key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ),
      )}
    </dl>
  );
}

export type Stat = readonly [label: string, value: string, note?: string];

export function Stats({ stats }: { stats: readonly Stat[] }): ReactNode {
  return (
    <dl className="stats box muted small">
      {stats.map(([label, value, note]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="stat-value">{value}</dd>
          {note && <dd className="clip">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** Colouring more than this would make the pane sluggish. */
const MOST_COLOURED = 60_000;
const JSON_TOKEN = /("(?:[^"\\\n]|\\.)*":?)/;

export function Code({ text, label }: { text: ReactNode; label: string }): ReactNode {
  return (
    <pre className="code" tabIndex={0} role="group" aria-label={label}>
      {text}
    </pre>
  );
}

/** It colours the text, and changes none of it. */
export function JsonCode({ text, label }: { text: string; label: string }): ReactNode {
  const content = useMemo(() => {
    if (text.length > MOST_COLOURED || !/^\s*[[{]/.test(text)) return text;
    return text.split(JSON_TOKEN).map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <span key={index} className={part.endsWith(':') ? 'json-key' : 'json-string'}>
          {part}
        </span>
      ),
    );
  }, [text]);
  return <Code text={content} label={label} />;
}

export interface Column<Row> {
  heading: string;
  /** A CSS grid track. Without one, the column takes a share of the room that is left. */
  width?: string;
  cell: (row: Row) => ReactNode;
  numeric?: boolean;
  muted?: boolean;
}

export interface GridProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  selected?: (row: Row) => boolean;
  onSelect?: (row: Row) => void;
}

const ROW_HEIGHT = 32;

/** A list of any length. Only the rows in view exist, and the keyboard moves the selection. */
export function Grid<Row>({ label, rows, columns, selected, onSelect }: GridProps<Row>): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
  });
  const active = selected ? rows.findIndex(selected) : -1;
  const items = virtual.getVirtualItems();
  const gridTemplateColumns = columns.map(({ width = 'minmax(0, 1fr)' }) => width).join(' ');

  function onKeyDown(event: KeyboardEvent): void {
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / ROW_HEIGHT) - 2;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    const index = Math.max(0, Math.min(rows.length - 1, active + (step ?? 0)));
    const row = rows[index];
    if (step === undefined || row === undefined || !onSelect || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    onSelect(row);
    virtual.scrollToIndex(index);
  }

  return (
    <div
      ref={scroller}
      className="grid grow scroll"
      role="grid"
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={items.some(({ index }) => index === active) ? `${id}-${active}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div role="rowgroup" style={{ height: virtual.getTotalSize() }}>
        <div role="row" aria-rowindex={1} className="grid-head" style={{ gridTemplateColumns }}>
          {columns.map(({ heading, numeric }, index) => (
            <div key={index} role="columnheader" className={numeric ? 'clip number' : 'clip'}>
              {heading}
            </div>
          ))}
        </div>
        {items.map(({ index, start }) => {
          const row = rows[index] as Row;
          return (
            <div
              key={index}
              id={`${id}-${index}`}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={onSelect && index === active}
              className={onSelect ? 'grid-row clickable' : 'grid-row'}
              style={{ gridTemplateColumns, top: start }}
              onClick={() => onSelect?.(row)}
            >
              {columns.map(({ cell, numeric, muted }, column) => (
                <div key={column} role="gridcell" className={numeric ? 'clip number' : 'clip'}>
                  {muted ? <span className="muted">{cell(row)}</span> : cell(row)}
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}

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
