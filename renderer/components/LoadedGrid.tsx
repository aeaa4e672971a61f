import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Grid, type GridProps } from './data';
import { Loaded } from './states';

interface LoadedGridProps<Row> extends Omit<GridProps<Row>, 'rows'> {
  query: UseQueryResult<Row[]>;
  /** Shown in place of a list without rows. */
  children: ReactNode;
}

export function LoadedGrid<Row>({ query, children, ...grid }: LoadedGridProps<Row>): ReactNode {
  return (
    <Loaded query={query}>{(rows) => (rows.length > 0 ? <Grid rows={rows} {...grid} /> : children)}</Loaded>
  );
}
