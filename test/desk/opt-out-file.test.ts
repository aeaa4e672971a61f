import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readOptOutFile } from '../../electron/desk/opt-out-file';
import { MAX_OPT_OUTS } from '../../shared/desk/opt-outs';
import { cliJson, runCli } from '../support/cli';
import { openWorld } from '../support/world';

const read = async (text) =>
  readOptOutFile(Buffer.from(text)).map(({ entry, reason, requestedOn, line, fault }) =>
    (fault ? [`line ${line} not read`] : [entry, reason, requestedOn]).filter(Boolean).join('|'),
  );

test.each([
  'name,reason,date\na.com,asked twice,2026-01-13\nb.org,,2026-02-01',
  '\ufeffOur opt-outs\r\n\r\nDATUM;Domain;Note\r\n13.01.2026;a.com;asked twice\r\n;;\r\n01.02.2026;b.org;',
  'Domain\tRequested on\tReason\na.com\t1/13/26\tasked twice\nb.org\t2/1/26\t',
  'Contact,Site to exclude,Date requested,Why\nkim@c.net,a.com,2026-01-13,asked twice\n,b.org,2026-02-01',
  'Domain;Datum;Grund\na.com;13. Januar 2026;asked twice\nb.org;20260201',
  'domain,date,note\na.com,13.1.26,asked twice\n#c.net,#old,#no\nb.org,1.2.26,',
  'a.com,13 Jan 2026,asked twice\nb.org,46054',
  '# by hand\na.com 2026-01-13 # asked twice\nb.org 2026-02-01',
])('reads form %#', async (file) => {
  expect(await read(file)).toEqual(['a.com|asked twice|2026-01-13', 'b.org|2026-02-01']);
});

test.each([
  [
    'comments',
    '# From IANA, see iana.org\n#old.com\n; gone.org\n192.0.2.0/24 # see rfc.net',
    ['192.0.2.0/24|see rfc.net'],
  ],
  ['a range in two columns', 'start,end\n192.0.2.0,192.0.2.255', ['192.0.2.0-192.0.2.255']],
  ['a netmask', '192.0.2.0 255.255.255.0', ['192.0.2.0/255.255.255.0']],
  ['a netmask in a column', 'network,netmask\n192.0.2.0,255.255.255.0', ['192.0.2.0/255.255.255.0']],
  [
    'ranges in words',
    '192.0.2.0 to 192.0.2.9\n192.0.2.16 - 192.0.2.31',
    ['192.0.2.0-192.0.2.9', '192.0.2.16-192.0.2.31'],
  ],
  ['two addresses that may be a range', 'a.com\n192.0.2.0 192.0.2.9', ['a.com', 'line 2 not read']],
  [
    'a quotation mark in a comment',
    'a.com # said "stop\nb.org\nc.net # now"',
    ['a.com|said "stop', 'b.org', 'c.net|now"'],
  ],
  ['an unreadable first row', '192.0.2.300/24\nb.org', ['line 1 not read', 'b.org']],
  ['a hosts file', '0.0.0.0 a.com\n127.0.0.1 b.org c.net', ['a.com', 'b.org', 'c.net']],
])('accounts for every line with %s', async (_, file, expected) => {
  expect(await read(file)).toEqual(expected);
});

test('a file with more than a list can hold is refused, and nothing is added', async () => {
  const { optOuts } = (await openWorld(onTestFinished, {})).app.desk;
  const names = (count) => Array.from({ length: count }, (_, index) => `n${index}.com`);
  await expect(read(names(3 * MAX_OPT_OUTS).join('\n'))).rejects.toThrow('50,000');
  const requests = await optOuts.readFile(Buffer.from(names(MAX_OPT_OUTS + 1).join('\n')));
  expect(() => optOuts.add(requests)).toThrow('50,000');
  expect(optOuts.all()).toEqual([]);
});

test('drops no name of a row that has several', async () => {
  expect(await read('a.com, b.org\nc.net d.net\nops@e.net')).toEqual([
    'a.com',
    'b.org',
    'c.net',
    'd.net',
    'ops@e.net',
  ]);
  expect(await read('Website,Note\n"a.com, b.org",x')).toEqual(['a.com|x', 'b.org|x']);
});

test('a name or a number in a note is part of the note', async () => {
  expect(await read('a.com,moved to new.com in 2025')).toEqual(['a.com|moved to new.com in 2025']);
  expect(await read('name,scope,reason\nmil,subtree,Total ban\na.com,,')).toEqual(['mil|Total ban', 'a.com']);
});

test("a domain is preferred to the requester's mailbox", async () => {
  expect(await read('kim@c.net,a.com,2026-01-13')).toEqual(['a.com|kim@c.net|2026-01-13']);
});

test('a blank name or a total is reported, and the other rows are added', async () => {
  const { optOuts } = (await openWorld(onTestFinished, {})).app.desk;
  const file = 'name,contact,date\na.com,,2026-01-13\n,kim@c.net,2026-01-14\nTotal,,2 rows';
  expect(optOuts.add(await optOuts.readFile(Buffer.from(file))).map(({ problem }) => problem)).toEqual([
    undefined,
    'Line 3: It has no name.',
    'Line 4: "Total" is not a public domain name, an IP address or a range.',
  ]);
  expect(optOuts.all().map(({ name }) => name)).toEqual(['a.com']);
});

test('an export never replaces the store', async () => {
  const { dataDir, app } = await openWorld(onTestFinished, {});
  const { path: backup } = await app.backups.create(join(dataDir, 'kept.zip'));
  for (const group of ['optout', 'desk'])
    for (const file of [app.folder.database, backup])
      expect((await runCli(dataDir, group, 'export', file)).stderr).toContain('Choose another name');
  expect((await runCli(dataDir, 'optout', 'export', join(dataDir, 'new/list.csv'))).code).toBe(0);
});

test.each([
  ['name,date\na.com,01/02/2026', /Line 2: .* the day or the month/],
  ['name,date\na.com,soon', /Line 2: "soon" is not a date/],
  ['hello', /no domain name/],
])('refusal %#', async (file, message) => {
  await expect(read(file)).rejects.toThrow(message);
});

test.each(['list.csv', 'list.txt'])(
  "a colleague's %s merges after a preview, and its formulas stay text",
  async (name) => {
    const [theirs, ours] = await Promise.all([openWorld(onTestFinished, {}), openWorld(onTestFinished, {})]);
    theirs.app.desk.optOuts.add([
      { entry: 'a.com', reason: '=SUM(1), "now"\nplease', requestedOn: '2026-01-02' },
      { entry: 'gov.uk', wholeSuffix: true },
      { entry: 'github.io' },
    ]);
    ours.app.desk.optOuts.add([{ entry: 'mine.com' }]);
    const file = join(theirs.scratch, name);
    await cliJson(theirs.dataDir, 'optout', 'export', file);
    expect(readFileSync(file, 'utf8')).not.toMatch(/(^|,)"?=/m);

    expect(await cliJson(ours.dataDir, 'optout', 'import', file, '--dry-run')).toHaveLength(3);
    expect(ours.app.desk.optOuts.all()).toHaveLength(1);
    await cliJson(ours.dataDir, 'optout', 'import', file);
    const kept = theirs.app.desk.optOuts
      .all()
      .map((optOut) =>
        name.endsWith('csv') ? optOut : expect.objectContaining({ name: optOut.name, scope: optOut.scope }),
      );
    expect(ours.app.desk.optOuts.all()).toEqual(
      expect.arrayContaining([...kept, expect.objectContaining({ name: 'mine.com' })]),
    );
  },
);
