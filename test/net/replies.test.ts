import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { jsonPage, page } from '../../electron/demo/site';
import { BodyReader } from '../../electron/net/http/body-reader';
import { ReplyParser } from '../../electron/net/http/reply-parser';
import {
  CARD_PATH as C,
  LEGACY_CARD_PATH as L,
  MAX_ROBOTS_BYTES,
  ROBOTS_PATH as R,
} from '../../shared/census/method';
import { cleanUps, openWorld, routes, text } from '../support/world';

const BODY = '{"supportedInterfaces":[]}';
const LENGTH = `Content-Length: ${BODY.length}`;
const CHUNKED = 'Transfer-Encoding: chunked';
const inChunks = (size = '1a') => `${size}\r\n${BODY}\r\n0\r\n\r\n`;
const ok = (headers, body = BODY) => ['HTTP/1.1 200 OK', ...headers, '', body].join('\r\n');

const READABLE = [
  ['control bytes in a cookie', ok(['Set-Cookie: a=\x01\x7f', LENGTH])],
  ['a space in a name', ok(['X Powered By: PHP', LENGTH])],
  ['a space after a name', ok([`Content-Length : ${BODY.length}`])],
  ['a line that is no header', ok(['Warning in line 3', LENGTH])],
  ['a folded header', ok(['Link: a,', '\tb', LENGTH])],
  ['a long line of blanks', ok([' '.repeat(100_000), LENGTH])],
  ['bare line feeds', ok([LENGTH]).replaceAll('\r', '')],
  ['doubled carriage returns', ok([`${LENGTH}\r`])],
  ['an empty line first', `\r\n${ok([LENGTH])}`],
  ['an odd status line', ok([LENGTH]).replace('HTTP/1.1 200 OK', 'http/1.1  200')],
  ['a 100 that nobody asked for', `HTTP/1.1 100 Continue\r\nContent-Length: 4\r\n\r\n${ok([LENGTH])}`],
  ['the same length twice', ok([LENGTH, LENGTH])],
  ['the same length twice in a line', ok([`${LENGTH}, ${BODY.length}`])],
  ['a length beside chunks', ok(['Content-Length: 3', CHUNKED], inChunks())],
  ['a senseless length beside chunks', ok(['Content-Length: none', CHUNKED], inChunks())],
  ['a length beside identity', ok([LENGTH, 'Transfer-Encoding: identity'])],
  ['chunked, said twice', ok([`${CHUNKED}, Chunked`], inChunks())],
  ["spaces after a chunk's size", ok([CHUNKED], inChunks('1A  '))],
  ['a chunk extension', ok([CHUNKED], inChunks('1a ;a=b'))],
  ['bytes after the body', ok([LENGTH], `${BODY}\0<!-- 3 ms -->`)],
];

const IN_DOUBT = [
  ['two lengths', ok(['Content-Length: 2', LENGTH])],
  ['two lengths in a line', ok([`${LENGTH}, 2`])],
  ['a negative length', ok(['Content-Length: -5'])],
  ['a length in hexadecimal', ok(['Content-Length: 0x1a'])],
  ['a negative chunk', ok([CHUNKED], inChunks('-5'))],
  ['a chunk longer than it says', ok([CHUNKED], inChunks('10'))],
  ['an endless chunk size', ok([CHUNKED], '0'.repeat(140_000))],
  ['a NUL in a header', ok(['A: \0', LENGTH])],
  ['a page with no head', '<html>'],
];

function parse(...chunks) {
  const body = [];
  const parser = new ReplyParser({ onHead: () => {}, onBody: (chunk) => body.push(chunk) });
  const isRefused = chunks.some((chunk) => parser.feed(chunk) && !parser.isComplete);
  const read = parser.isComplete ? Buffer.concat(body).toString() : 'unfinished';
  return { read: isRefused ? 'refused' : read, isReusable: parser.isReusable };
}

const bytesOf = (reply) => Buffer.from(reply, 'latin1');

describe('the parser', () => {
  test.for([...READABLE.map((row) => [...row, BODY]), ...IN_DOUBT.map((row) => [...row, 'refused'])])(
    '%s, wherever the packets end',
    ([, reply, expected]) => {
      const bytes = bytesOf(reply);
      fc.assert(
        fc.property(fc.nat(bytes.length), (at) => {
          expect(parse(bytes.subarray(0, at), bytes.subarray(at)).read).toBe(expected);
        }),
      );
    },
  );

  test.for([
    ['a tidy reply', ok([LENGTH]), true],
    ['one that says close', ok([LENGTH, 'Connection: Close']), false],
    ['HTTP/1.0', ok([LENGTH]).replace('1.1', '1.0'), false],
    ['a length beside chunks', ok([LENGTH, CHUNKED], inChunks()), false],
    ['a 204 with a length', 'HTTP/1.1 204 None\r\nContent-Length: 5\r\n\r\n', false],
    ['bytes after the body', `${ok([LENGTH])}x`, false],
  ])('whether the connection serves again after %s', ([, reply, isReusable]) => {
    expect(parse(bytesOf(reply)).isReusable).toBe(isReusable);
  });

  test('a damaged reply never yields more than was sent', () => {
    const damage = fc.tuple(fc.nat(120), fc.constantFrom('-', '\n', '\r', ':', ' ', '9', 'f', ',', '\xff'));
    fc.assert(
      fc.property(fc.constantFrom(...READABLE), fc.array(damage, { maxLength: 4 }), ([, reply], changes) => {
        const bytes = bytesOf(
          changes.reduce((all, [at, byte]) => all.slice(0, at) + byte + all.slice(at), reply),
        );
        expect(parse(bytes).read.length).toBeLessThan(bytes.length);
      }),
    );
  });
});

describe('a coded body', () => {
  const decode = (coding, ...chunks) =>
    new Promise((resolve) => {
      const reader = new BodyReader([coding], 1_000, ({ bytes, end }) => resolve([end, bytes.toString()]));
      for (const chunk of chunks) reader.write(chunk);
      reader.end();
    });
  const tail = Buffer.from('\n<!-- cached -->');
  /** One frame with a window of 2 ** `log` bytes, and a block that repeats `a`. */
  const zstd = (log, count) => {
    const block = Buffer.alloc(4, 'a');
    block.writeUIntLE((count << 3) | 3, 0, 3);
    return Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (log - 10) << 3), block]);
  };

  test('is read up to the end of its gzip members, wherever the packets end', async () => {
    const bytes = Buffer.concat([gzipSync('one '), gzipSync('two'), tail]);
    for (let at = 0; at <= bytes.length; at++)
      expect(await decode('gzip', bytes.subarray(0, at), bytes.subarray(at))).toEqual(['whole', 'one two']);
  });

  test.for([
    ['gzip', 'a wrong checksum', Buffer.concat([gzipSync('abc').fill(7, 15, 19), tail]), 'undecodable'],
    ['gzip', 'a tail, over the limit', Buffer.concat([gzipSync('a'.repeat(2_000)), tail]), 'cut'],
    ['gzip, gzip', 'a vast middle', gzipSync(Buffer.concat(Array(5_000).fill(gzipSync('')))), 'undecodable'],
    ['zstd', 'a few bytes', zstd(17, 5), 'whole'],
    ['zstd', 'too many bytes', zstd(17, 5_000), 'cut'],
    ['zstd', 'a huge window', zstd(30, 5), 'undecodable'],
    ['zstd', 'other bytes', tail, 'undecodable'],
  ])('%s with %s', async ([coding, , bytes, end]) => {
    expect((await decode(coding, bytes))[0]).toBe(end);
  });
});

describe.concurrent('over a real connection', () => {
  const sites = {};
  const cleanUp = cleanUps();
  let world;
  beforeAll(async () => (world = await openWorld(cleanUp.add, sites)));
  afterAll(cleanUp.undo);

  const raw = (reply) => (response) => response.socket.end(bytesOf(reply));
  const card = jsonPage(JSON.parse(BODY));
  const movedTo = (location) =>
    raw(`HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: ${location}\r\nContent-Length: 0\r\n\r\n`);
  const utf16 = (file) => Buffer.from(`\ufeff${file}`, 'utf16le');
  const NO = 'User-agent: *\r\nDisallow: /\r\n';
  const barred = (name, robots) => [name, { [R]: robots, [C]: card }, 'robots-disallowed rules', [R]];
  const withTail = Buffer.concat([gzipSync(NO), Buffer.from('<!-- -->')]);

  test.for([
    ...READABLE.map(([name, reply]) => [name, { [C]: raw(reply) }, 'card-v1', [R, C]]),
    ...IN_DOUBT.map(([name, reply]) => [name, { [R]: raw(reply) }, 'network-error protocol', [R]]),
    ['a head that is cut short', { [R]: raw('HTTP/1.1 200 OK\r\nA: b') }, 'network-error reset', [R]],
    [
      'a 204 with a length',
      { [R]: raw('HTTP/1.1 204 No\r\nConnection: close\r\nContent-Length: 9\r\n\r\n'), [C]: card },
      'card-v1',
      [R, C],
    ],
    ['an empty length', { [C]: raw(ok(['Content-Length:'])) }, 'card-v1', [R, C]],
    [
      'a 404 with a senseless length',
      { [R]: raw('HTTP/1.1 404 No\r\nContent-Length: -1\r\n\r\n'), [C]: card },
      'card-v1',
      [R, C],
    ],
    ['a Location in Latin-1', { [C]: movedTo('/\xe9'), '/%E9': card }, 'card-v1', [R, C, '/%E9']],
    ['a Location in UTF-8', { [C]: movedTo('/\xc3\xa0'), '/%C3%A0': card }, 'card-v1', [R, C, '/%C3%A0']],
    barred('rules in UTF-16', text(utf16(NO))),
    barred('rules in big-endian UTF-16', text(utf16(NO).swap16())),
    barred(
      'rules in UTF-16, cut by the limit',
      text(utf16(`${NO}Allow: /.well${' '.repeat(MAX_ROBOTS_BYTES)}x`)),
    ),
    barred(
      'rules with bytes after their gzip stream',
      page('text/plain', withTail, { 'Content-Encoding': 'gzip' }),
    ),
    ['a card in UTF-16, which JSON forbids', { [C]: page('a/b', utf16(BODY)) }, 'not-json a/b', [R, C, L]],
  ])('%s', async ([, replies, expected, requests], { expect }) => {
    const host = `case${Object.keys(sites).length}.demo`;
    sites[host] = routes(replies);
    const { outcome, detail } = await world.probe(host);
    expect([[outcome, detail].filter(Boolean).join(' '), world.sentTo(host)]).toEqual([expected, requests]);
  });
});
