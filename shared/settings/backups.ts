import { formatTime, plural } from '../basics/format';

export interface BackupInfo {
  path: string;
  bytes: number;
  createdAt: string;
}

export interface NewBackup extends BackupInfo {
  /** What had to be left out. */
  problems: string[];
}

export interface RestorePreview {
  /** When the backup was made. */
  createdAt: string;
  crawls: number;
  /** What is here now and will not be afterwards. */
  lost: string[];
  notes: string[];
}

export interface RestoreReport extends RestorePreview {
  /** The state before the restore. */
  safetyBackup: string;
  cardsKeptRemoved: number;
  optOutsAdded: number;
}

export function describeBackup({ createdAt, crawls }: RestorePreview): string {
  return `The backup was made on ${formatTime(createdAt)}, and holds ${plural(crawls, 'crawl')}.`;
}

export function previewLines(preview: RestorePreview): string[] {
  const { lost, notes } = preview;
  return [
    describeBackup(preview),
    ...(lost.length > 0
      ? [
          'These would be deleted. They would remain in the backup that is made before the restore:',
          ...lost.map((line) => `  - ${line}`),
        ]
      : ['None of your current data would be lost.']),
    ...notes,
  ];
}

export function restoreLines({
  safetyBackup,
  crawls,
  cardsKeptRemoved,
  optOutsAdded,
  lost,
  notes,
}: RestoreReport): string[] {
  return [
    `Restored ${plural(crawls, 'crawl')}. ${plural(cardsKeptRemoved, 'removed card')} stayed removed. All opt-outs were kept, and ${optOutsAdded} ${optOutsAdded === 1 ? 'was' : 'were'} added from the backup.`,
    ...notes,
    `Your data from before the restore is in ${safetyBackup}.${lost.length > 0 ? ' These are now only in that file:' : ''}`,
    ...lost.map((line) => `  - ${line}`),
  ];
}

export interface RemovalProgress {
  done: number;
  /** 0 until the database is cleared. */
  backups: number;
}

export function describeRemovalProgress({ done, backups }: RemovalProgress): string {
  return backups === 0 ? 'Clearing the database…' : `Clearing backup ${done + 1} of ${backups}…`;
}
