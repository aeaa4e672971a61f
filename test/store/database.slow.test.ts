import { cpSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addFunctions, openDatabase } from '../../electron/store/database';
import { MIGRATIONS } from '../../electron/store/migrations';
import { cliJson, runCli, startCli } from '../support/cli';
import { scratchFolder } from '../support/world';
import { seededRandom } from '../../electron/base/random';
import { openSqlite } from '../../electron/store/sqlite';
import { schemaOf } from './snapshot';

test('a database from a newer release is refused, and left as it is', () => {
  const file = join(scratchFolder(onTestFinished), 'canvass.db');
  const db = openDatabase(file);
  expect(db.pragma('user_version', { simple: true })).toBe(MIGRATIONS.length);
  db.pragma(`user_version = ${MIGRATIONS.length + 1}`);
  db.close();
  const before = readFileSync(file);
  expect(() => openDatabase(file)).toThrow(/newer release/);
  expect(readFileSync(file).equals(before)).toBe(true);
});

test('processes that start together on a new folder agree on one database and one key', async () => {
  const folder = scratchFolder(onTestFinished);
  const runs = await Promise.all([1, 2, 3, 4].map(() => runCli(folder, 'identity', 'directory')));
  expect(runs.map(({ stderr }) => stderr)).toEqual(['', '', '', '']);
  expect(new Set(runs.map(({ stdout }) => stdout)).size).toBe(1);
});

test('a migration that is killed leaves a whole format, and the next start finishes it', async () => {
  const random = seededRandom(4);
  for (let kill = 0; kill < 8; kill++) {
    const folder = scratchFolder(onTestFinished);
    cpSync('test/fixtures/format-4/data', folder, { recursive: true });
    const { child, done } = startCli(folder, ['status']);
    // The log appears just before the first migration, and all are over within milliseconds.
    const watcher = watch(folder, (_event, name) => {
      if (!name.endsWith('-wal')) return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, random() * 8);
      child.kill('SIGKILL');
    });
    await done;
    watcher.close();

    const [left, whole] = [openSqlite(join(folder, 'canvass.db')), openSqlite(':memory:')];
    addFunctions(whole);
    whole.exec(MIGRATIONS.slice(0, left.pragma('user_version', { simple: true })).join(';'));
    expect(schemaOf(left)).toEqual(schemaOf(whole));
    for (const db of [left, whole]) db.close();
    expect(await cliJson(folder, 'cards', '1')).toHaveLength(2);
  }
});
