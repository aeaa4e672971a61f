import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, test } from 'vitest';
import {
  BLOCKED_ADDRESS,
  CLOSED_ADDRESS,
  SITE_ADDRESS,
  jsonPage,
  page,
  redirectTo,
} from '../../electron/demo/site';
import {
  CARD_PATH as C,
  LEGACY_CARD_PATH as L,
  MAX_CARD_BYTES,
  MAX_ROBOTS_BYTES,
  ROBOTS_PATH as R,
} from '../../shared/census/method';
import { CARD, cardSite, cleanUps, hang, openWorld, routes, text } from '../support/world';

const card = jsonPage(CARD);
const cardText = JSON.stringify(CARD);
const coded = (body, coding) => page('application/json', body, { 'Content-Encoding': coding });
const both = (reply) => routes({ [C]: reply, [L]: reply });
const rawBytes = (bytes) => (response) => response.socket.end(bytes);
const onlyC = (reply) => routes({ [R]: text(`User-agent: *\nDisallow: ${L}`), [C]: reply });
const endless =
  (status, chunk, everyMs, headers = {}) =>
  (response) => {
    response.writeHead(status, headers);
    const timer = setInterval(() => response.write(chunk), everyMs);
    response.on('close', () => clearInterval(timer));
  };
const cutAtLimit = (last) =>
  `User-agent: *\nDisallow: /\n`.padEnd(MAX_ROBOTS_BYTES - last.length - 1, '#') + `\n${last}`;

// Each row: what the site does, its outcome and detail, the requests that it gets, and its www. form if it has one.
const CASES = {
  steps: [
    ['a card ends the check', cardSite(), 'card-v1', [R, C]],
    [
      'a card at the older path counts',
      routes({ [L]: jsonPage({ url: 'u', protocolVersion: '0.3' }) }),
      'card-v0.3',
      [R, C, L],
    ],
    [
      'the more informative path wins',
      routes({ [C]: { status: 500 }, [L]: page('Text/HTML; x=y', '<p>') }),
      'not-json text/html',
      [R, C, L],
    ],
    ["on a tie, step 2's detail stands", routes({ [C]: { status: 401 } }), 'http-error 401', [R, C, L]],
    ['step 3 follows a timeout', routes({ [C]: hang, [L]: card }), 'card-v1', [R, C, L]],
    ['a barred path ranks below a failure', onlyC({ status: 530 }), 'network-error 530', [R, C]],
    ['a 304 is an HTTP error', both({ status: 304 }), 'http-error 304', [R, C, L]],
    ['a type that is no media type', both(page('html page', 'x')), 'not-json invalid', [R, C, L]],
    [
      'a type that spells out the domain',
      both((response, request) =>
        response.setHeader('Content-Type', `text/${request.headers.host}`).end('x'),
      ),
      'not-json invalid',
      [R, C, L],
    ],
    [
      'early hints are passed over',
      routes({
        [C]: (response) =>
          response.writeEarlyHints({ link: '</a>; rel=preload' }, () => response.end(cardText)),
      }),
      'card-v1',
      [R, C],
    ],
  ],
  'robots.txt': [
    ['a 410 means no rules', routes({ [R]: { status: 410 }, [C]: card }), 'card-v1', [R, C]],
    ['a 429 bars the site', routes({ [R]: { status: 429 } }), 'robots-disallowed 429', [R]],
    ['a 300 bars the site', routes({ [R]: redirectTo('/x', 300) }), 'robots-disallowed 300', [R]],
    ['a loop bars the site', routes({ [R]: redirectTo(R) }), 'robots-disallowed redirect', [R]],
    [
      'rules that cannot be decoded grant nothing',
      routes({ [R]: coded('junk', 'gzip'), [C]: card }),
      'network-error protocol',
      [R],
    ],
    [
      'a last line that ends at the limit counts',
      routes({ [R]: text(cutAtLimit('Allow: /.well')), [C]: card }),
      'card-v1',
      [R, C],
    ],
    [
      'a line that the limit cuts is dropped',
      routes({ [R]: text(`${cutAtLimit('Allow: /.well')}x`), [C]: card }),
      'robots-disallowed rules',
      [R],
    ],
  ],
  redirects: [
    [
      'rules apply to a hop on www',
      routes({
        [R]: text('User-agent: *\nDisallow: /x'),
        [C]: redirectTo('//www.$/x'),
        [L]: redirectTo('//www.$/x'),
      }),
      'redirect-error robots-disallowed',
      [R, C, L],
    ],
    [
      'a hop to the older path on www stands for step 3',
      routes({ [C]: redirectTo(`//www.$${L}`) }),
      'http-error 404',
      [R, C, `www${L}`],
      {},
    ],
    [
      'a URL that robots.txt led to is not asked again',
      routes({ [R]: redirectTo(C), [C]: card }),
      'http-error 404',
      [R, C, L],
    ],
    ['a www form that does not exist', routes({ [R]: redirectTo(`//www.$${R}`) }), 'network-error dns', [R]],
    [
      'the address guard holds on a hop',
      routes({ [R]: redirectTo(`//www.$${R}`) }),
      'network-error private-address',
      [R],
      { dns: [BLOCKED_ADDRESS] },
    ],
  ],
  bodies: [
    ['exactly the limit', onlyC(page('a/b', cardText.padEnd(MAX_CARD_BYTES))), 'card-v1', [R, C]],
    [
      'one decoded byte over',
      onlyC(coded(gzipSync(cardText.padEnd(MAX_CARD_BYTES + 1)), 'gzip')),
      'not-json application/json',
      [R, C],
    ],
    ['deflate', onlyC(coded(deflateSync(cardText), 'deflate')), 'card-v1', [R, C]],
    ['deflate without its wrapper', onlyC(coded(deflateRawSync(cardText), 'Deflate')), 'card-v1', [R, C]],
    ['two codings', onlyC(coded(brotliCompressSync(gzipSync(cardText)), 'gzip, br')), 'card-v1', [R, C]],
    ['a coding that is none', onlyC(coded(cardText, 'utf-8')), 'card-v1', [R, C]],
    ['a damaged coding', onlyC(coded(cardText, 'gzip')), 'not-json application/json', [R, C]],
    [
      'a body that ends with the connection',
      onlyC(rawBytes(`HTTP/1.0 200 OK\r\n\r\n${cardText}`)),
      'card-v1',
      [R, C],
    ],
    ['120 KiB of headers', onlyC(jsonPage(CARD, { 'X-Long': 'a'.repeat(120 * 1024) })), 'card-v1', [R, C]],
  ],
  network: [
    ['a broken zone', { dns: 'servfail' }, 'network-error dns', []],
    ['silent name servers', { dns: 'silent' }, 'timeout dns', []],
    ['slow name servers get their time', cardSite({ dnsMs: 2_200 }), 'card-v1', [R, C]],
    ['DNS is charged to the step', cardSite({ dnsMs: 2_200, replyMs: 3_500 }), 'timeout response', [R]],
    ['one dead address of two', cardSite({ dns: [CLOSED_ADDRESS, SITE_ADDRESS] }), 'card-v1', [R, C]],
    ['one barred address of two', cardSite({ dns: [BLOCKED_ADDRESS, SITE_ADDRESS] }), 'card-v1', [R, C]],
    ['an IPv6 address is guarded too', { dns: ['::1'] }, 'network-error private-address', []],
    ['an expired certificate', cardSite({ tls: 'expired' }), 'network-error tls', []],
    ["another name's certificate", cardSite({ tls: 'wrong-name' }), 'network-error tls', []],
    ['a chain that leads nowhere', cardSite({ tls: 'broken-chain' }), 'network-error tls', []],
    ['a handshake that hangs', { tls: 'hang' }, 'timeout tls', []],
    [
      'a reused connection that fails is not retried',
      both((response) => response.destroy()),
      'network-error reset',
      [R, C, L],
    ],
  ],
  'hostile sites': [
    ['an endless body', onlyC(endless(200, Buffer.alloc(100_000, ' '), 1)), 'not-json none', [R, C]],
    ['an endless error page', onlyC(endless(404, Buffer.alloc(100_000), 1)), 'http-error 404', [R, C]],
    ['a slow drip', onlyC(endless(200, ' ', 100)), 'timeout body', [R, C]],
    [
      'a compression bomb in a bomb',
      onlyC(coded(gzipSync(gzipSync(Buffer.alloc(80e6))), 'gzip, gzip')),
      'not-json application/json',
      [R, C],
    ],
    [
      'endless input that decodes to nothing',
      onlyC(endless(200, Buffer.concat(Array(5_000).fill(gzipSync(''))), 1, { 'Content-Encoding': 'gzip' })),
      'not-json none',
      [R, C],
    ],
    [
      'deep JSON',
      onlyC(page('a/b', `{"supportedInterfaces":${'['.repeat(100_000)}${']'.repeat(100_000)}}`)),
      'card-v1',
      [R, C],
    ],
    [
      'too many header bytes',
      onlyC(jsonPage(CARD, { 'X-Long': 'a'.repeat(140 * 1024) })),
      'network-error protocol',
      [R, C],
    ],
    [
      'a body short of its length',
      onlyC(rawBytes('HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{}')),
      'network-error reset',
      [R, C],
    ],
    [
      'a short body before a close',
      onlyC(rawBytes('HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 99\r\n\r\n{}')),
      'network-error reset',
      [R, C],
    ],
    [
      'a missing last chunk',
      onlyC(
        rawBytes('HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n'),
      ),
      'network-error reset',
      [R, C],
    ],
    [
      'a bad chunk',
      onlyC(rawBytes('HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n')),
      'network-error protocol',
      [R, C],
    ],
    [
      'an upgrade that nobody asked for',
      onlyC(rawBytes('HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n')),
      'network-error protocol',
      [R, C],
    ],
    ['another protocol', routes({ [R]: rawBytes('SSH-2.0-Server\r\n') }), 'network-error protocol', [R]],
    [
      'a second response is not taken for the next',
      routes({
        [R]: (response) =>
          response.socket.write(
            'HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\nHTTP/1.1 500 No\r\nContent-Length: 0\r\n\r\n',
          ),
        [C]: card,
      }),
      'card-v1',
      [R, C],
    ],
  ],
};

const sites = {};
const cleanUp = cleanUps();
let world;
beforeAll(async () => (world = await openWorld(cleanUp.add, sites)));
afterAll(cleanUp.undo);

/** `$` in a Location stands for the site's own name. */
function addSite(host, site, www) {
  const reply = (path) => {
    const found = site.reply?.(path);
    return found?.headers?.Location
      ? redirectTo(found.headers.Location.replace('$', host), found.status)
      : found;
  };
  Object.assign(sites, { [host]: { ...site, reply }, [`www.${host}`]: www });
}

let count = 0;
describe.concurrent.each(Object.entries(CASES))('%s', (_group, cases) => {
  test.for(cases)('%s', async ([, site, expected, requests, www], { expect }) => {
    const host = `case${count++}.demo`;
    addSite(host, site, www);
    const { outcome, detail } = await world.probe(host);
    expect([[outcome, detail].filter(Boolean).join(' '), world.sentTo(host)]).toEqual([expected, requests]);
  });
});
