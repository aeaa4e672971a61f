import { expect, onTestFinished, test } from 'vitest';
import { toCsv } from '../../electron/base/csv';
import { runCli } from '../support/cli';
import { scratchFolder } from '../support/world';

test.each(['=1+1', ' =1+1', '\u00a0@SUM(A1)', '\u200b-2', '\t+3'])(
  'the cell %j stays text in a spreadsheet',
  (cell) => {
    expect(toCsv(['a'], [[cell]]).split('\r\n')[1]).toMatch(/^"?'[^']/);
  },
);

test('CSV in a pipe carries no terminal escape, and keeps its line ends', async () => {
  const query = `SELECT 'a' || char(27) || '[2J' || char(13) || char(155) || 'b' AS text`;
  const { stdout } = await runCli(scratchFolder(onTestFinished), 'sql', query, '--csv');
  expect(stdout).toBe('text\r\n"a\\u001b[2J\\u000d\\u009bb"\r\n');
});
