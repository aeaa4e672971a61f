import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { zipOf } from '../../electron/base/zip';
import { readList } from '../../electron/lists/read-list';
import { MAX_LIST_ROWS, describeSkipped } from '../../shared/crawls/lists';

const read = async (file) =>
  [...(await readList(Buffer.from(file))).table.entries()].map(({ rank, name }) => `${rank} ${name}`);
const inline = (text) => (text === '' ? '<c/>' : `<c t="inlineStr"><is><t>${text}</t></is></c>`);
const sheetOf = (...rows) => rows.map((cells) => `<row>${cells.map(inline).join('')}</row>`).join('');
/** Each sheet is its rows as XML. One whose name begins with an underscore is hidden. */
function workbook(sheets, strings = '') {
  const each = (write) => Object.keys(sheets).map(write).join('');
  return zipOf({
    'xl/workbook.xml': `<workbook><sheets>${each((name) => `<sheet name="${name}" r:id="${name}" ${name[0] === '_' ? 'state="hidden"' : ''}/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="/xl/s.xml"/>${each((name) => `<Relationship Id="${name}" Target="worksheets/${name}.xml"/>`)}</Relationships>`,
    'xl/styles.xml':
      '<numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs>',
    'xl/s.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(
      Object.entries(sheets).map(([name, rows]) => [
        `xl/worksheets/${name}.xml`,
        `<x:sheetData>${rows}</x:sheetData>`,
      ]),
    ),
  });
}
const CLEAN = '1,a.com\n2000,b.org\n';

test.each([
  ['CRLF and no last line end', '1,a.com\r\n2000,b.org'],
  ['lone CRs', '1,a.com\r2000,b.org\r'],
  ['a byte order mark', `\ufeff${CLEAN}`],
  [
    "a spreadsheet's Unicode text",
    Buffer.from('\ufeffRank\tDomain\r\n1\ta.com\r\n2000\tb.org\r\n', 'utf16le'),
  ],
  ['big-endian UTF-16', Buffer.from('\ufeff1,a.com\n2000,b.org', 'utf16le').swap16()],
  [
    'a title, a header and empty rows',
    'Top sites, August 2026\n,\n\nRANK,Domain\n1,a.com\n,\n2000,b.org\n\n',
  ],
  ['a title that looks like a name', 'top-1m.csv\nrank,domain\n1,a.com\n2000,b.org'],
  ['a title and no header', 'My list\n1,a.com\n2000,b.org'],
  ['a header in another language', 'sep=;\nPlatz;Webseite\n1;a.com\n2.000;b.org'],
  ['names first', 'a.com|1\nb.org|2 000'],
  ['a quoted thousands separator', '"1","a.com"\n"2,000", "b.org"'],
  ['an unquoted one between semicolons', '1;a.com\n2,000;b.org'],
  ['ranks as decimals', '1.0,a.com\n2e+03,b.org'],
  ['a pasted code block', '```csv\n1,a.com\n2.000E+03,b.org\n```'],
  ['aligned columns', '   1.  a.com\n2000.  b.org'],
  ['URLs and upper case', '1,https://A.com/x?y=1\n2000,B.ORG.'],
  [
    'other columns',
    ',GlobalRank,TldRank,Domain,IDN_Domain,Note\n0,1,1,a.com,a.com,"two\nlines"\n1,2000,1,b.org,b.org,',
  ],
  ['brand names beside URLs', 'Rank,Name,URL\n1,A.com,https://a.com\n2000,Bee,https://b.org'],
  ['an empty first column', ',1,a.com,\n,2000,b.org,'],
  ['comments', '# made by hand, see c.net\n1,a.com\n# 5,gone.com\n2000,b.org'],
  ['two exports joined', '#,domain\n2000,b.org\n#,domain\n1,a.com\n'],
  ['repeats, kept at their best rank', '3000,b.org\n1,a.com\n7,A.com\n2000,b.org'],
  ['gzip', gzipSync(CLEAN)],
  ['missing values as R and pandas write them', '1,a.com\nNA,c.net\n5,nan\n２０００,b.org'],
  ['pasted JSON Lines', '```json\r// top two\r{"rank":1,"host":"a.com"},\r{"rank":2000,"host":"b.org"}\r```'],
  [
    'a zip with a full path',
    await zipOf({ 'data/top.csv': CLEAN }).then((zip) =>
      Buffer.from(Buffer.from(zip).toString('latin1').replaceAll('data/', '/tmp/'), 'latin1'),
    ),
  ],
  ["pandas' default headings", '0,1\na.com,1\nb.org,2000'],
  ["pandas' row index beside the ranks", ',0,1\n0,1,a.com\n1,2000,b.org'],
  ["Common Crawl's reversed names", '#harmonicc_pos\t#pr_pos\t#host_rev\n1\t2\tcom.a\n2000\t1\torg.b'],
  [
    'Windows-1252 in a column that is not read',
    Buffer.from('Rang;Domain;Größe\n1;a.com;5\n2000;b.org;3', 'latin1'),
  ],
  ['JSON Lines', '{"origin":"https://a.com","rank":"1"}\r\n\r\n{"rank":2000,"origin":"https://b.org"}'],
  [
    "BigQuery's nested fields, gzipped",
    gzipSync(
      [1, 2000]
        .map((rank, at) =>
          JSON.stringify({ origin: ['a.com', 'b.org'][at], experimental: { popularity: { rank } } }),
        )
        .join('\n'),
    ),
  ],
  [
    'a JSON array of objects',
    JSON.stringify(
      [
        { rank: 2000, domain: 'b.org' },
        { rank: 1, domain: 'a.com', tags: [] },
      ],
      null,
      1,
    ),
  ],
  ['a JSON array of pairs', '\ufeff[[1, "a.com"], [2000, "b.org"]]'],
  [
    'a workbook with notes and a hidden sheet',
    await workbook({
      Notes: sheetOf(['Read me']),
      _Old: sheetOf(['c.net']),
      List: sheetOf(['Top sites'], ['', 'Rank', 'Domain'], ['', 1, 'a.com'], ['', 2000, 'b.org']),
    }),
  ],
  [
    'a workbook with shared, formatted and computed cells',
    await workbook(
      {
        S: '<row r="3"><c r="B3"><v>1</v></c><c r="AB3" t="s"><v>0</v></c></row><row r="9"><c r="A9"/><c r="B9"><f>B3*2000</f><v>2000</v></c><c r="AB9" t="s"><v>1</v></c></row>',
      },
      '<si><r><t>a</t></r><r><t>&#46;com</t></r></si><si><t>b.org</t><rPh><t>bi</t></rPh></si>',
    ),
  ],
  [
    'a zip from a Mac',
    await zipOf({
      'x/list.csv': Buffer.from(CLEAN),
      'README.txt': Buffer.from('hi'),
      '__MACOSX/x/._list.csv': Buffer.from('x'),
    }),
  ],
])('reads %s', async (_form, file) => {
  expect(await read(file)).toEqual(['1 a.com', '2000 b.org']);
});

test('ranks bare names in their order, and keeps invalid ones', async () => {
  expect(await read('Sites to check\nDomain\nintranet\n\na.com\nnot a name\n10.0.0.1\nbücher.de')).toEqual([
    '1 intranet',
    '2 a.com',
    '3 not a name',
    '4 10.0.0.1',
    '5 xn--bcher-kva.de',
  ]);
  expect(await read('1,localhost\n2,127.0.0.1')).toEqual(['1 localhost', '2 127.0.0.1']);
});

test.each([
  ['', /no rows/],
  ['rank,domain\n', /no rows/],
  ['Dear reader\nthis is prose', /Line 1: .* no domain name/],
  ['1,a.com\nfirst,b.org', /Line 2: "first" is not a rank/],
  ['1,a.com\n\n0,b.org', /Line 3: "0" is not a rank/],
  ['1,a.com\n2.5,b.org', /Line 2: "2.5" is not a rank/],
  ['1,a.com\n1.23E+05,b.org', /Line 2: "1.23E\+05" is not a rank/],
  ['rank,domain\n#REF!,a.com\n2,b.org', /Line 2: "#REF!" is not a rank/],
  ['"1,a.com\n2,b.org', /Line 1: a quotation mark is never closed/],
  ['1,a.com\n,b.org\n,c.net', /Line 2: the rank is missing, as it is in 1 later row/],
  ['1,a.com\n2,b.org\n3;c.net', /Line 3: "3;c.net" is not split/],
  ['1,a.com\n2,b.org\nc.net', /Line 3: "c.net" is outside the column/],
  ['rank,domain\n0,a.com\n1,b.org', /Line 2: "0" is not a rank/],
  ['1\tcom.google\n2\tcom.facebook\n3\tuk.co.bbcnews', /Line 2: "com.facebook" looks like a reversed name/],
  [Buffer.from('Posición;Dominio\n1;a.com\n5000;b.org', 'latin1'), /Line 1: the heading .* not UTF-8/],
  ['{"domain":{"0":"a.com","1":"b.org"}}', /JSON is not a list/],
  ['{\n "domains": ["a.com"]\n}', /JSON is not a list/],
  ['{"source":"https://c.net","domains":["a.com"]}', /JSON is not a list/],
  ['{"0":"a.com","1":"b.org"}', /JSON is not a list/],
  ['position,domain\n5,a.com\n0,b.org', /Line 3: "0" is not a rank/],
  ['[\n"a.com",\n"b.o', /Line 3: this is not valid JSON/],
  ['{"domain":"a.com"}\n{"domain":', /Line 2: this is not valid JSON/],
  ['[\n{"rank":1,"domain":"a.com"},\n{"rank":"x","domain":"b.org"}]', /Line 3: "x" is not a rank/],
  [
    await workbook({ A: sheetOf(['a.com']), B: sheetOf(['b.org']) }),
    /Several sheets have domain names: "A", "B"/,
  ],
  [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /Save it as .xlsx with no password/],
  [
    Buffer.from(await zipOf({ 'l.csv': CLEAN })).subarray(0, 60),
    /^The archive is damaged or cut short\. Download/,
  ],
  ['1,a.com\n2,b.org\n2,000,c.net', /Line 3: "c.net" is outside the column/],
  ['a.com\nb.org\nc.net,d.net', /Line 3: "d.net" is outside the column/],
  ['a.com,998\nb.org,999\nc.net,1,000', /Line 3: .* split in two/],
  [
    [...'abcdefgh'].map((name, index) => `${name}.com,${9e6 >> index}`).join('\n'),
    /Line 1: the numbers fall/,
  ],
  ['Old rank,New rank,Domain\n1,2,a.com', /Line 1: both "Old rank" and "New rank"/],
  ['Rank,Domain,Rank,Domain\n1,a.com,2,b.org', /Line 1: both "Domain" and "Domain"/],
  ['1\ta.com\t"Best shop\n2\tb.org\tx\n3\tc.net\t55"', /Line 1: a quotation mark opens/],
  [
    (await zipOf({ 'l.csv': CLEAN })).map((byte, at, zip) =>
      at === Buffer.from(zip).indexOf('PK\x01\x02') + 16 ? ~byte : byte,
    ),
    /damaged/,
  ],
  ['1,a.com,b.org', /Line 1: both "a.com" and "b.org" could be the domain/],
  ['1,7,a.com\n2,9,b.org', /Line 1: both "1" and "7" could be the rank/],
  ['1.000;a.com\n2.000;b.org', /Line 1: .* decimal point or a thousands separator/],
  ['domain,\na.com,900\nb.org,20', /Line 1: the numbers in column 2/],
  ['1,a.com,"two\nlines"\n2,"b.org\n3,c.net', /Line 3: a quotation mark/],
  [Buffer.from('1,a.com\n2,bücher.de', 'latin1'), /Line 2: .* not UTF-8/],
  [gzipSync(CLEAN).subarray(0, 20), /damaged or cut short/],
  [
    await zipOf({ 'a.csv': Buffer.from(CLEAN), 'b.csv': Buffer.from(CLEAN) }),
    /more than one list \(a.csv, b.csv\)/,
  ],
  [await zipOf({ '[Content_Types].xml': Buffer.from('') }), /cannot read this kind of spreadsheet/],
  [gzipSync('a.b\n'.repeat(MAX_LIST_ROWS + 1_000)), /over the limit of 5,000,000 rows/],
])('refusal %#', async (file, message) => {
  await expect(read(file)).rejects.toThrow(message);
});

test('reads every row of a file that spans many chunks', async () => {
  const rows = Array.from({ length: 20_000 }, (_, index) => `${index + 1},n${index}.com`);
  for (const header of ['', '"rank","domain"\r\n'])
    expect(await read(header + rows.join('\r\n'))).toEqual(rows.map((row) => row.replace(',', ' ')));
  await expect(read(`${rows.join('\r\n')}\r\nx,y.com`)).rejects.toThrow('Line 20001:');
});

test('property: however a list is saved, it reads the same', async () => {
  const entry = fc.record({
    rank: fc.integer({ min: 1, max: 2_000_000 }),
    name: fc.stringMatching(/^[a-z][a-z0-9]{0,8}\.(com|de|co\.uk)$/),
  });
  const style = fc.record({
    separator: fc.constantFrom(',', ';', '\t', '|'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\n\n'),
    title: fc.boolean(),
    header: fc.boolean(),
    swapped: fc.boolean(),
    quoted: fc.boolean(),
    urls: fc.boolean(),
    upper: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(entry, { minLength: 1, selector: ({ name }) => name }),
      style,
      async (entries, how) => {
        const row = (...cells) =>
          (how.swapped ? cells.reverse() : cells)
            .map((cell) => (how.quoted ? `"${cell}"` : cell))
            .join(how.separator);
        const rows = entries.map(({ rank, name }) =>
          row(how.quoted ? rank.toLocaleString('en-US') : rank, how.urls ? `https://${name}/` : name),
        );
        const file = [how.title && 'Popular sites', how.header && row('Rank', 'Domain'), ...rows]
          .filter(Boolean)
          .join(how.lineEnd);
        expect(await read(how.upper ? file.toUpperCase() : file)).toEqual(
          entries.toSorted((a, b) => a.rank - b.rank).map(({ rank, name }) => `${rank} ${name}`),
        );
      },
    ),
  );
});

test.each([
  ['Domain,Year added\nb.org,1999\na.com,2004', ['Year added']],
  ['Employees;Website\n12;b.org\n7;a.com', ['Employees']],
  ['Targets,Staff\nb.org,3\na.com,2', ['Staff']],
  ['Targets\nb.org\na.com', []],
  ['Our list\n\nTargets\nb.org\na.com', []],
])('in %j, only a heading that means rank would give ranks', async (file, unread) => {
  const { headings } = await readList(Buffer.from(file));
  expect([await read(file), headings]).toMatchObject([['1 b.org', '2 a.com'], { ranks: null, unread }]);
});

test.each([
  ',domain\n0,b.org\n1,a.com',
  ',domain\n7,b.org\n0,a.com',
  ',domain\n5,b.org\n900,a.com',
  ',index,domain\n0,0,b.org\n1,1,a.com',
  'index,domain\n0,b.org\n1,a.com',
  '0,b.org\n1,a.com',
  '[\n  "b.org",\n  "a.com"\n]',
  '["b.org", null, "a.com"]',
  'b.org\na.com\nTotal: 2',
])('%j has no ranks', async (file) => {
  expect([await read(file), (await readList(Buffer.from(file))).ranked]).toEqual([
    ['1 b.org', '2 a.com'],
    false,
  ]);
});

test('names that only begin like a top-level domain are not taken for reversed', async () => {
  expect(await read('de.wikipedia.org\ncom.google\ngov.uk\ntotal.com')).toHaveLength(4);
});

test('a blank cell, a total or a footnote is skipped, and the reading says so', async () => {
  const file =
    'Rank,Domain,Visits\n1,a.com,5\n2,,4\n,c.net,3\n2000,b.org,1\n2003,Total,13\nSource: our survey,,';
  expect(await read(file)).toEqual(['1 a.com', '2000 b.org']);
  expect(describeSkipped(await readList(Buffer.from(file)))).toEqual([
    'Line 1 is a title or a header, and was skipped: "Rank Domain Visits"',
    'Line 3 has no domain name, and was skipped: "2 4"',
    'Line 4 has no rank, and was skipped: "c.net 3"',
    'Line 6 is a total, and was skipped: "2003 Total 13"',
    'Line 7 has no domain name, and was skipped: "Source: our survey"',
  ]);
});

test("a workbook's dates and booleans are not ranks, and its comments are not domains", async () => {
  const row = (name, day) => `<row>${inline(name)}<c s="1"><v>${day}</v></c><c t="b"><v>1</v></c></row>`;
  const file = await workbook({ S: row('b.org_x000D_', 46_031) + sheetOf(['# old']) + row('a.com', 46_030) });
  expect(await read(file)).toEqual(['1 b.org', '2 a.com']);
});

test('JSON entries with another key than the first ones are reported', async () => {
  const lines = Array.from({ length: 400 }, (_, at) =>
    JSON.stringify({ [at < 350 ? 'domain' : 'host']: `n${at}.com` }),
  );
  expect(await readList(Buffer.from(lines.join('\n')))).toMatchObject({ rows: 350, skippedCount: 50 });
});
