import type { Database } from './sqlite';

const CHECKPOINT_PATIENCE_MS = 30_000;
const RETRY_MS = 10;

/** Moves the log into the database and truncates it. False if a reader or a writer kept it. This blocks the thread. */
export function emptyLog(db: Database): boolean {
  for (let waitedMs = 0; ; waitedMs += RETRY_MS) {
    const [{ busy, log }] = db.pragma('main.wal_checkpoint(TRUNCATE)') as [{ busy: number; log: number }];
    // Any write to a long log starts a checkpoint. SQLite waits for readers and writers, but not for that.
    const isBehindCheckpoint = busy === 1 && log === -1;
    if (!isBehindCheckpoint || waitedMs >= CHECKPOINT_PATIENCE_MS) return busy === 0;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
}
