import { plural } from './format';

export interface BackupInfo {
  path: string;
  bytes: number;
  createdAt: string;
}

export interface RestoreReport {
  /** The state before the restore. */
  safetyBackup: string;
  crawls: number;
  cardsKeptRemoved: number;
  optOutsAdded: number;
  notes: string[];
}

export function restoreLines({
  safetyBackup,
  crawls,
  cardsKeptRemoved,
  optOutsAdded,
  notes,
}: RestoreReport): string[] {
  return [
    `Restored ${plural(crawls, 'crawl')}. ${plural(cardsKeptRemoved, 'removed card')} stayed removed. No opt-out was dropped, and ${optOutsAdded} came back.`,
    ...notes,
    `The state before the restore is in ${safetyBackup}.`,
  ];
}
