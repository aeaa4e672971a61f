// Format 11 turns what earlier formats kept only in sentences into codes.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../electron/app/app';
import { openSqlite } from '../../electron/store/sqlite';
import { scratchFolder } from '../support/world';

/** A released data folder, after `sql` has run on it in its own format. */
function upgraded(format, sql = '') {
  const dataDir = scratchFolder(onTestFinished);
  cpSync(`test/fixtures/format-${format}/data`, dataDir, { recursive: true });
  openSqlite(join(dataDir, 'canvass.db')).exec(sql).close();
  const app = openApp({ dataDir });
  onTestFinished(app.close);
  return app;
}

test.each([4, 9])("a reply still tells of format %i's removal", async (format) => {
  const { history, reply } = await upgraded(format).desk.cases.get(1);
  const day = history.find(({ action }) => action === 'removed').at.slice(0, 10);
  expect(reply.body.match(/On \S+ we deleted .*the Agent Card of angry\.demo/g)).toEqual([
    expect.stringContaining(day),
  ]);
});

test.each([4, 9])(
  'a log that a removal redacted in format %i still verifies, and a forged one does not',
  (format) => {
    const { visits } = upgraded(
      format,
      `UPDATE visits SET urls = '[]', reason = 'A part was removed on request.'; UPDATE audit_entries SET host = NULL, entry = NULL`,
    );
    const log = visits.get(1);
    expect([log.isRedacted, visits.faultOf(log)]).toEqual([true, null]);
    expect(visits.faultOf({ ...log, urls: ['https://other.demo/'] })).not.toBeNull();
  },
);

test('an old "not ours" is withdrawn when new keys arrive', async () => {
  const event = {
    action: 'signature-checked',
    text: 'Checked a signature. Not ours: no key.',
    forReply: 'Not from us.',
    at: '',
    actor: '',
  };
  const { desk } = upgraded(
    9,
    `UPDATE cases SET history = json_insert(history, '$[#]', json('${JSON.stringify(event)}'))`,
  );
  expect((await desk.cases.get(1)).reply.body).toContain('Not from us.');
  desk.signatureChecks.withdrawDenials();
  expect((await desk.cases.get(1)).reply.body).toMatch(/We could not tell whether/);
});

test('a password in a saved probe is erased', () => {
  const { probes } = upgraded(
    4,
    `UPDATE saved_probes SET result = json_set(result, '$.domain', 'https://kim:hunter2@shop.demo/')`,
  );
  expect(probes.open(1).domain).toBe('https://shop.demo/');
});
