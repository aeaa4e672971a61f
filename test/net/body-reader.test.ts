import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BodyReader } from '../../electron/net/http/body-reader';

const LIMIT = 1_000;

function read(codings, bytes, chunkSize = bytes.length) {
  return new Promise((resolve) => {
    const reader = new BodyReader(codings, LIMIT, resolve);
    for (let at = 0; at < bytes.length; at += chunkSize) reader.write(bytes.subarray(at, at + chunkSize));
    reader.end();
  });
}

test.each([
  ['no coding', [], (bytes) => bytes],
  ['a value that is no coding', ['utf-8'], (bytes) => bytes],
  ['gzip', ['GZIP'], gzipSync],
  [
    'gzip with bytes after it',
    ['gzip'],
    (bytes) => Buffer.concat([gzipSync(bytes), Buffer.from('\n<!-- -->')]),
  ],
  ['deflate', ['deflate'], deflateSync],
  ['bare deflate', ['deflate'], deflateRawSync],
  ['two codings in one header', ['gzip, br'], (bytes) => brotliCompressSync(gzipSync(bytes))],
  ['two codings in two', ['br', 'gzip'], (bytes) => gzipSync(brotliCompressSync(bytes))],
])('property: %s gives the same body however it is chunked', async (_name, codings, encode) => {
  const bodies = fc.uint8Array({ minLength: 1, maxLength: 2 * LIMIT, size: 'max' }).map(Buffer.from);
  await fc.assert(
    fc.asyncProperty(bodies, fc.integer({ min: 7, max: 500 }), async (body, chunkSize) => {
      expect(await read(codings, encode(body), chunkSize)).toEqual({
        bytes: body.subarray(0, LIMIT),
        end: body.length > LIMIT ? 'cut' : 'whole',
      });
    }),
    { numRuns: 25 },
  );
});

test('the limit is on decoded bytes, and a body may fill it', async () => {
  const ends = [LIMIT, LIMIT + 1, 1_000 * LIMIT].map(
    async (size) => (await read(['gzip'], gzipSync(Buffer.alloc(size)))).end,
  );
  expect(await Promise.all(ends)).toEqual(['whole', 'cut', 'cut']);
});

test.each([
  ['plain text called gzip', ['gzip'], Buffer.from('{"name": "plain"}')],
  ['gzip with a wrong checksum', ['gzip'], gzipSync('{}').fill(1, 14, 18)],
  ['four codings', ['gzip, gzip, gzip, gzip'], gzipSync(gzipSync(gzipSync(gzipSync('{}'))))],
  ['an endless run of empty streams', ['gzip'], Buffer.concat(Array(LIMIT).fill(gzipSync('')))],
  [
    'such a run inside another coding',
    ['gzip, gzip'],
    gzipSync(Buffer.concat(Array(LIMIT).fill(gzipSync('')))),
  ],
])('%s is undecodable', async (_name, codings, bytes) => {
  expect((await read(codings, bytes, 100)).end).toBe('undecodable');
});

test('a cut reports what has come, once', () => {
  const bodies = [];
  const reader = new BodyReader([], LIMIT, (body) => bodies.push(body));
  reader.write(Buffer.from('so far'));
  reader.cut();
  reader.write(Buffer.from('later'));
  reader.end();
  expect(bodies).toEqual([{ bytes: Buffer.from('so far'), end: 'cut' }]);
});
