import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { openSqlite } from '../../electron/store/sqlite';
import { emptyLog } from '../../electron/store/sqlite';
import { scratchFolder, until } from '../support/world';

function openWithLog(timeout) {
  const db = openSqlite(join(scratchFolder(onTestFinished), 'test.db'), { timeout });
  onTestFinished(() => void db.close());
  db.pragma('journal_mode = WAL');
  db.exec('CREATE TABLE numbers (n)');
  return { db, logBytes: () => statSync(`${db.name}-wal`).size };
}

// Its own reader keeps each checkpoint waiting, so it holds the checkpoint lock until it is told to stop.
const CHECKPOINTER = `
  const { driver, file, stop } = require('node:worker_threads').workerData;
  const [reader, writer] = [0, 1].map(() => new (require(driver))(file, { timeout: 500 }));
  reader.exec('BEGIN; SELECT * FROM numbers');
  writer.exec('INSERT INTO numbers VALUES (1)');
  while (!Atomics.load(stop, 0)) writer.pragma('wal_checkpoint(FULL)');
  for (const db of [reader, writer]) db.close();`;

test("the log is emptied after another connection's checkpoint, which SQLite does not wait for", async () => {
  const { db, logBytes } = openWithLog(30_000);
  const driver = parseInt(process.versions.node) >= 22 ? 'better-sqlite3' : 'better-sqlite3-node20';
  const stop = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(CHECKPOINTER, { eval: true, workerData: { driver, file: db.name, stop } });
  const exited = new Promise((resolve) => worker.once('exit', resolve));
  await until(() => db.pragma('wal_checkpoint(PASSIVE)')[0].log === -1);
  Atomics.store(stop, 0, 1);
  expect([emptyLog(db), logBytes()]).toEqual([true, 0]);
  await exited;
});

test('a log that a reader still needs is reported, and emptied once the reader is done', () => {
  const { db, logBytes } = openWithLog(0);
  const reader = openSqlite(db.name);
  reader.exec('BEGIN; SELECT * FROM numbers');
  db.exec('INSERT INTO numbers VALUES (1)');
  expect([emptyLog(db), logBytes() > 0]).toEqual([false, true]);
  reader.close();
  expect([emptyLog(db), logBytes()]).toEqual([true, 0]);
});
