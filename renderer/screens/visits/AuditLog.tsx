import { useState, type ReactNode } from 'react';
import { formatBytes, formatMs } from '../../../shared/basics/format';
import { describeQuestion } from '../../../shared/visits/visit-text';
import type { AuditLink } from '../../../shared/visits/visits';
import { Code } from '../../components/Code';
import { Badge } from '../../components/data';
import { Grid, type Column } from '../../components/Grid';

const COLUMNS: Column<AuditLink>[] = [
  {
    heading: 'Result',
    width: '74px',
    cell: ({ entry }) => (
      <Badge
        tone={
          entry?.status && entry.status < 400 ? 'ok' : entry?.result === 'answered' ? 'neutral' : 'warning'
        }
      >
        {entry?.status ?? entry?.result ?? 'removed'}
      </Badge>
    ),
  },
  {
    heading: 'Request',
    cell: ({ entry }) => entry && `${entry.method} ${entry.url.replace('https://', '')}`,
  },
  {
    heading: 'Size',
    width: '60px',
    numeric: true,
    cell: ({ entry }) => entry?.status && formatBytes(entry.bytes),
  },
  {
    heading: 'Time',
    width: '54px',
    numeric: true,
    cell: ({ entry }) => entry?.status && formatMs(entry.latencyMs),
  },
];

export function AuditLog({ chain }: { chain: AuditLink[] }): ReactNode {
  const [hash, setHash] = useState<string>();
  const entry = chain.find((link) => link.hash === hash)?.entry;
  const answers =
    entry?.confirmations.map(
      ({ approved, by, timestamp, question }) =>
        `${approved ? 'Approved' : 'Declined'} by ${by} at ${timestamp}: ${describeQuestion(question)}`,
    ) ?? [];
  return (
    <div className="visit-requests">
      <Grid
        label="Audit log"
        rows={chain}
        columns={COLUMNS}
        selected={(link) => link.hash === hash}
        onSelect={(link) => setHash(link.hash)}
      />
      {entry && (
        <Code
          label="The chosen entry"
          text={[`${entry.timestamp} ${entry.method} ${entry.url}`, ...answers, entry.note]
            .filter(Boolean)
            .join('\n')}
        />
      )}
    </div>
  );
}
