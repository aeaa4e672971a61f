import { createHmac } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { AuditTrail, linkAfter } from '../../electron/etiquette/audit/audit-chain';
import { summariseBody } from '../../electron/etiquette/audit/body-summary';
import { SecretMask, withoutSecrets } from '../../electron/etiquette/audit/secret-mask';

const mask = new SecretMask((value) => createHmac('sha256', 'key').update(value).digest('hex'));
const starred = (text) => text.replace(/redacted-[0-9a-f]{12}/g, '*');

test.each([
  ['/cb?code=abc&t=1&page=2&q=red+shoes&empty=', '/cb?code=*&t=*&page=2&q=red+shoes&empty='],
  ['/?c2VjcmV0==', '/?*'],
  ['/?q=https%3A%2F%2Fb.demo%2F%3Ft%3D1&v=9f8a7b6c5d4e3f2a1b0c', '/?q=*&v=*'],
  ['/#access_token=abc', '/#access_token=*'],
  ['/cart;jsessionid=AB12/x', '/cart;jsessionid=*/x'],
  ['/reset/123e4567-e89b-12d3-a456-426614174000/now', '/reset/*/now'],
  ['/r/aB3dE5gH7%2BjK9mN1pQ%2FsT3vW5yZ7a%3D/qhzkwmxbtrplvnsd/4111-1111-1111-1111', '/r/*/*/*'],
  ['/r/kQz_wXbN-pLmRtYvCdEfGh', '/r/*'],
  ['/2026/how-to-contact-our-2nd-support-team/jquery.someLongPluginName.js', null],
])('the URL %s', (path, masked) => {
  const host = 'https://d1a2b3c4d5e6f7g8h9.demo';
  const once = mask.url(host + path);
  expect([starred(once), mask.url(once)]).toEqual([host + (masked ?? path), once]);
});

test('a password in a URL is dropped, and URLs in a sentence keep its punctuation', () => {
  expect(starred(mask.urlsIn('https://kim:pw@a.demo/?t=1 led to https://b.demo/?t=2, which failed.'))).toBe(
    'https://a.demo/?t=* led to https://b.demo/?t=*, which failed.',
  );
});

test('an error page loses what it repeats of the request, and its own tokens', () => {
  const request = {
    url: new URL('https://a.demo/?pw=open%20sesame&page=1234'),
    headers: [
      ['Cookie', 'a=1; sid=crumbs'],
      ['Authorization', 'Bearer swordfish'],
      ['X-Api-Key', 'Key.9'],
      ['Sec-Fetch-Dest', 'page'],
      ['Referer', 'https://a.demo/?k=earlier'],
    ],
  };
  const page =
    'No "open sesame", crumbs, Key.9, swordfish or earlier on page 1234. <a href=/in?n=fresh> csrf 9f8a7b6c5d4e3f2a1b0c';
  expect(starred(mask.response(page, request))).toBe(
    'No "*", *, *, * or * on page 1234. <a href=/in?n=*> csrf *',
  );
});

const FORM = 'application/x-www-form-urlencoded';
test.each([
  [
    'user=a&Password=hunter2&n=4111+1111+1111+1111',
    FORM,
    'user=a\nPassword=••••\nn=••••',
    'user=••••\nPassword=••••\nn=••••',
  ],
  ['q=hi&kennwort=x', FORM, 'q=hi\nkennwort=x', 'q=hi\nkennwort=••••'],
  [
    '{"a":{"apiKey":"hunter2"},"b":[1]}',
    'text/plain',
    '{"a":{"apiKey":"••••"},"b":[1]}',
    '{"a":{"apiKey":"••••"},"b":["••••"]}',
  ],
  ['{"pass":"a=b"}', FORM, '{"pass":"••••"}'],
  [
    '--x\r\nContent-Disposition: form-data; name="token"\r\n\r\nhunter2\r\n--x--',
    'multipart/form-data; boundary=x',
    'token=••••',
  ],
  ['hunter2', 'text/plain', '7 B of text/plain'],
  ['hunter2', FORM, `7 B of ${FORM}`],
])('the body %j, for a person and for the log', (body, type, shown, logged = shown) => {
  expect(['person', 'log'].map((reader) => summariseBody(Buffer.from(body), type, reader))).toEqual([
    shown,
    logged,
  ]);
});

const entryFor = (url, confirmations = []) => ({ url, note: null, confirmations });

test("an export empties an earlier release's entries with a token or the digest of a body", () => {
  const entries = [
    entryFor('https://a.demo/?page=2'),
    entryFor('https://a.demo/?token=abc'),
    entryFor('https://a.demo/login', [{ question: 'Send?', bodySha256: 'f'.repeat(64) }]),
  ];
  const log = {
    urls: ['https://a.demo/?token=abc'],
    reason: null,
    chain: entries.map((entry) => ({ entry })),
  };
  expect(withoutSecrets(log)).toMatchObject({
    urls: [],
    chain: [{ entry: entries[0] }, { entry: null }, { entry: null }],
    isRedacted: true,
  });
});

test('an entry that could not be written leaves no gap in the chain', () => {
  const [written, faults] = [[], []];
  const append = (_, position, link) => {
    if (link.entry.url.endsWith('/lost')) throw new Error('The disk is full.');
    written.push({ position, ...link });
  };
  const store = { begin: () => ({}), append };
  const trail = new AuditTrail(store, { mask }, [], (fault) => faults.push(fault));
  onTestFinished(() => void process.off('exit', trail.sealAtExit));
  for (const path of ['first', 'lost', 'last']) trail.record(entryFor(`https://a.demo/${path}`));
  expect([written.map(({ position }) => position), faults.length]).toEqual([[1, 2], 1]);
  expect(written[1]).toMatchObject(linkAfter(written[0], written[1].entry));
});
