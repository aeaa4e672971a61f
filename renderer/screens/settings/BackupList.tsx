import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { formatBytes, formatTime } from '../../../shared/basics/format';
import { queries } from '../../api/queries';
import { Button } from '../../components/Button';
import { Loaded } from '../../components/states';

/** The backups in the data folder, newest first. */
export function BackupList({ onRestore }: { onRestore: (path: string) => void }): ReactNode {
  const backups = useQuery(queries.backups.all.queryOptions());
  return (
    <Loaded query={backups}>
      {(all) =>
        all.length === 0 ? (
          <p className="muted">There are no backups in this data folder.</p>
        ) : (
          <ul className="stack tight scroll" aria-label="Backups in the data folder">
            {all.map(({ path, createdAt, bytes }) => (
              <li key={path} className="row">
                <span className="number">{formatTime(createdAt)}</span>
                <code className="muted clip grow" title={path}>
                  {path.split(/[\\/]/).at(-1)}
                </code>
                <span className="muted number">{formatBytes(bytes)}</span>
                <Button small onClick={() => onRestore(path)}>
                  Restore…
                </Button>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
