/** Where each of a backup's files is on the disk, by its path in a data folder. */
export type BackupFiles = Record<string, string>;

export const DATABASE_ENTRY = 'canvass.db';
export const MANIFEST_ENTRY = 'canvass-backup.json';

/** A restore writes nothing else, whatever an archive contains. */
export function isBackedUp(path: string): boolean {
  return /^(canvass\.db|lists\/[0-9a-f]{64}\.csv|keys\/[\w-]+\.(json|pem))$/.test(path);
}
