import { formatBytes } from '../../shared/basics/format';
import type { VisitLog } from '../../shared/visits/visits';
import { clipped, table } from './table';
import { bold, plain, plainLines } from './terminal';

export function describeLog({ id, state, reason, chain }: VisitLog): string {
  const rows = chain.map(({ entry }) =>
    entry
      ? [
          entry.timestamp.slice(11, 19),
          entry.method,
          String(entry.status ?? entry.result),
          entry.status ? formatBytes(entry.bytes) : '',
          clipped(plain(entry.url), 70),
          entry.status ? '' : plain(entry.note ?? ''),
        ]
      : ['', '', 'removed', '', '', ''],
  );
  return [
    table(['UTC', 'Method', 'Result', 'Size', 'URL', ''], rows),
    `${bold(`Visit ${id}: ${state}`)}${reason ? `\n${plainLines(reason)}` : ''}`,
  ].join('\n\n');
}
