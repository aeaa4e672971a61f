import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../electron/store/database';
import { MIGRATIONS } from '../../electron/store/migrations';
import { runCli } from '../support/cli';
import { scratchFolder } from '../support/world';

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
