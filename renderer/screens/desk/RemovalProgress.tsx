import type { ReactNode } from 'react';
import { describeRemovalProgress } from '../../../shared/settings/backups';
import { useLive } from '../../app/app-store';

export function RemovalProgress(): ReactNode {
  const progress = useLive((live) => live.removalProgress);
  return (
    progress && (
      <p className="muted" role="status">
        {describeRemovalProgress(progress)}
      </p>
    )
  );
}
