import { servedCard } from '../../shared/probes/body-kind';
import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import { createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { domainToASCII } from 'node:url';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, test } from 'vitest';
import {
  BLOCKED_ADDRESS,
  CLOSED_ADDRESS,
  SITE_ADDRESS,
  jsonPage,
  page,
  redirectTo,
} from '../../electron/demo/site';
import { Authority } from '../../electron/net/tls/authority';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { asCurl, asHar, asText } from '../../shared/probes/trace-export';
import { verdictOf } from '../../shared/probes/verdict';
import { CARD, cardSite, filesHolding, hang, openWorld, routes, text } from '../support/world';

// A broken site is a sound one with defects. Its owner does what each step says, and nothing else:
// a defect goes only if a step has the words of its fix, and robots.txt is edited line by line.

const defect = (fix, change) => ({ fix, ...change });
const ofHost = (fix, host) => defect(fix, { host });
const ofServer = (fix, server) => defect(fix, { server });
const ofRobots = (fix, robots) => defect(fix, { robots });
const ofPath = (fix, reply) => defect(fix, { reply });
const ofCard = (fix, card) => defect(fix, { card });
const ofBody = (fix, body) => defect(fix, { body });

function siteWith({ defects, rules, path = CARD_PATH }) {
  const applied = (part, sound) => defects.reduce((value, each) => each[part]?.(value) ?? value, sound);
  const first = (part) => defects.find((each) => each[part])?.[part];
  const body = applied('body', Buffer.from(JSON.stringify(applied('card', CARD))));
  const robots = first('robots') ?? (rules && text(rules.join('\n')));
  const otherwise = first('otherwise');
  if (otherwise) return { reply: (asked) => (asked === ROBOTS_PATH ? undefined : otherwise(asked)) };
  return routes(
    { [ROBOTS_PATH]: robots, [path]: first('reply') ?? page('application/json', body) },
    first('host'),
  );
}

function follow(steps, site) {
  let { rules } = site;
  for (const step of steps.filter((each) => each.startsWith('In robots.txt'))) {
    const allows = step.match(/Allow: [^"]+/g);
    const numbers = step.match(/\d+/g).map(Number);
    rules = rules.flatMap((line, index) =>
      numbers.includes(index + 1) ? [...(step.includes('replace') ? [] : [line]), ...allows] : line,
    );
  }
  return {
    ...site,
    rules,
    defects: site.defects.filter(({ fix }) => !steps.some((step) => fix.test(step))),
  };
}

const issuer = new Authority('Issuer');
const secure = { key: issuer.siteKey, cert: issuer.issue(['a.demo'], 30) };
const answering = (bytes) => () =>
  createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(bytes)));
const wrapping =
  (before, after = '') =>
  (body) =>
    Buffer.from(before + body + after);
const elsewhere = redirectTo(`https://b.demo${CARD_PATH}`);

const GZIP = ofBody(/uncompressed/, gzipSync);
const UTF16 = ofBody(/as UTF-8/, (body) => Buffer.from(`\ufeff${body}`, 'utf16le'));
const PHP = ofBody(
  /nothing before.*display_errors/,
  wrapping('<br />\n<b>Warning</b>: Undefined $x in <b>/srv/card.php</b> on line 3<br />\n'),
);
const COMMA = ofBody(/trailing commas/, (body) => Buffer.from(String(body).replace('}]', '},]')));
const OLDER = ofCard(/protocolVersion": "0.3.0"/, ({ name }) => ({
  name,
  url: 'https://a.demo',
  skills: [],
}));
const LARGE = ofCard(/Shorten/, (card) => ({ ...card, filler: 'x'.repeat(300_000) }));
const FORBIDDEN = ofPath(/bot protection/, { status: 403 });
const EXPIRED = ofHost(/Renew|valid certificate/, { tls: 'expired' });
const ROBOTS_DOWN = ofRobots(/404 if there is none|robots.txt answers 200/, { status: 503 });
const UNPUBLISHED = ofPath(/[Ss]erve(d| the card) as JSON, with status 200, at \/.well-known\/agent-card/, {
  status: 404,
});

const SPA = page(
  'text/html',
  '<!doctype html><section id="skills"></section><script>load({"capabilities": {}})</script>',
);
const challenge = (status, header) => ({ status, headers: { [header]: 'challenge' }, body: '<html></html>' });
const everywhere = (fix, reply) => defect(fix, { otherwise: reply });
const SNAKE = ofCard(/camelCase/, ({ name }) => ({ name, supported_interfaces: [{}] }));
const ENVELOPE = ofCard(/outermost/, (data) => ({ data }));

const BROKEN = [
  ['a single-page app', /is an HTML page/, [everywhere(/catch-all/, () => SPA)]],
  [
    'a fragment of a page',
    /is an HTML page/,
    [ofPath(/catch-all/, page('text/html', '<div id="skills">{"skills": []}</div>'))],
  ],
  [
    'a redirect to the home page',
    /is not served: it redirects to the home page\.$/,
    [everywhere(/from this redirect/, (path) => (path === '/' ? SPA : redirectTo('/', 302)))],
  ],
  [
    "Django's login",
    /behind a login/,
    [
      everywhere(/from login/, (path) =>
        path.startsWith('/accounts') ? SPA : redirectTo(`/accounts/login/?next=${path}`, 302),
      ),
    ],
  ],
  [
    'a login on another host',
    /behind a login/,
    [ofPath(/from login/, redirectTo('https://team.cloudflareaccess.demo/cdn-cgi/access/login/a.demo', 302))],
  ],
  [
    "Next.js's locale prefix",
    /is not served/,
    [
      everywhere(/from this redirect/, (path) =>
        path.startsWith('/en/') ? { status: 404 } : redirectTo(`/en${path}`, 307),
      ),
    ],
  ],
  [
    "S3's answer for a missing key",
    /status 403/,
    [everywhere(/read the file/, () => ({ status: 403, body: '<?xml version="1.0"?><Error/>' }))],
  ],
  [
    "FastAPI's 404",
    /status 404/,
    [everywhere(/with status 200/, () => ({ ...jsonPage({ detail: 'Not Found' }), status: 404 }))],
  ],
  [
    "Cloudflare's challenge",
    /bot challenge from Cloudflare/,
    [ofPath(/Skip action/, challenge(403, 'cf-mitigated'))],
  ],
  [
    "AWS WAF's challenge",
    /bot challenge from AWS WAF/,
    [ofPath(/Allow action/, challenge(202, 'x-amzn-waf-action'))],
  ],
  [
    "Vercel's challenge",
    /robots.txt is answered with a bot challenge from Vercel/,
    [ofRobots(/Bypass action.*robots.txt/, challenge(429, 'x-vercel-mitigated'))],
  ],
  [
    'an older card with a trailing comma',
    /syntax.*0.2.5/,
    [OLDER, ofBody(/trailing commas/, (body) => Buffer.from(String(body).replace(/}$/, ',}')))],
  ],
  [
    "Python's repr of an envelope",
    /syntax.*inside another object/,
    [ENVELOPE, ofBody(/single or curly/, (body) => Buffer.from(String(body).replaceAll('"', "'")))],
  ],
  ['snake case in an envelope', /inside another object.*neither/, [SNAKE, ENVELOPE]],
  ['a large older card', /256 KiB/, [OLDER, LARGE]],
  [
    'an older card with status 404',
    /sends the card with status 404/,
    [ofPath(/with status 200/, { ...jsonPage(OLDER.card(CARD)), status: 404 }), OLDER],
  ],
  ['no address', /has no address/, [ofHost(/Give a.demo itself a public A/, { dns: 'nxdomain' })]],
  ['a look-up that fails', /could not look up a.demo \(SERVFAIL/, [ofHost(/DNSSEC/, { dns: 'servfail' })]],
  ['an unreadable file', /status 403/, [ofPath(/read the file/, { status: 403 })]],
  [
    'a redirect to nothing',
    /redirects to https:\/\/a.demo\/en\/card, which answers with status 404/,
    [ofPath(/from this redirect/, redirectTo('/en/card'))],
  ],
  [
    "nginx's demand for a client certificate",
    /status 400/,
    [ofPath(/without a certificate/, { status: 400, body: 'No required SSL certificate was sent' })],
  ],
  [
    'a card compressed twice',
    /compressed twice/,
    [
      ofPath(/uncompressed/, {
        status: 200,
        headers: { 'content-encoding': 'gzip' },
        body: gzipSync(gzipSync(JSON.stringify(CARD))),
      }),
    ],
  ],
  ['a private address', /non-public/, [ofHost(/public A or AAAA/, { dns: [BLOCKED_ADDRESS] })]],
  ['silent name servers', /name servers/, [ofHost(/every name server/, { dns: 'silent' })]],
  ['a closed port', /nothing listens/, [ofHost(/port 443 of a.demo/, { dns: [CLOSED_ADDRESS] })]],
  ['a handshake that hangs', /handshake did not finish/, [ofHost(/finish the handshake/, { tls: 'hang' })]],
  ['an expired certificate', /has expired/, [EXPIRED]],
  ['a certificate for another name', /another name/, [ofHost(/names both/, { tls: 'wrong-name' })]],
  ['a broken chain', /trusted authority/, [ofHost(/full chain/, { tls: 'broken-chain' })]],
  [
    'a certificate with several faults',
    /(?=.*expired)(?=.*another name)/,
    [/Renew/, /names both/].map((fix) =>
      ofServer(fix, () => createTlsServer({ ...secure, cert: issuer.issue(['b.demo'], -3) })),
    ),
  ],
  ['only HTTP/2', /only HTTP\/2/, [ofServer(/Offer HTTP\/1.1/, () => createSecureServer(secure))]],
  [
    'an old TLS',
    /before 1.2/,
    [
      ofServer(/TLS 1.2 or later/, () =>
        createTlsServer({ ...secure, minVersion: 'TLSv1', maxVersion: 'TLSv1.1' }),
      ),
    ],
  ],
  [
    'plain HTTP on port 443',
    /without TLS/,
    [ofServer(/Turn on TLS/, answering('HTTP/1.1 400 Bad Request\r\n\r\n'))],
  ],

  ['a failing robots.txt', /status 503/, [ROBOTS_DOWN]],
  [
    'a robots.txt that has moved',
    /another host, b.demo/,
    [ofRobots(/Serve robots.txt and the card on this domain/, elsewhere)],
  ],
  [
    'a robots.txt in a false coding',
    /robots.txt is not in the coding/,
    [
      ofRobots(
        /robots.txt uncompressed/,
        page('text/plain', 'User-agent: *', { 'Content-Encoding': 'gzip' }),
      ),
    ],
  ],
  ['an origin that is down', /origin is unreachable/, [ofRobots(/CDN's route/, { status: 530 })]],
  [
    'dropped connections',
    /closed the connection/,
    [ofRobots(/drops the connections/, (response) => response.destroy())],
  ],
  ['a rule for all', /line 2/, [], { rules: ['User-agent: *', 'Disallow: /'] }],
  [
    'a rule for all, with the card at the older path',
    /disallows .* and .*agent.json/,
    [],
    { rules: ['User-agent: *', 'Disallow: /'], path: LEGACY_CARD_PATH },
  ],
  [
    'a rule for the older path',
    /404; and line 2/,
    [],
    { rules: ['User-agent: *', `Disallow: ${LEGACY_CARD_PATH}`], path: LEGACY_CARD_PATH },
  ],
  [
    'three rules, two of which no Allow outdoes',
    /line \d/,
    [],
    { rules: ['User-agent: *', `Disallow: ${CARD_PATH}$`, 'Disallow: /', `Disallow: ${CARD_PATH}*$`] },
  ],
  [
    'a rule that is all its group has',
    /line 2/,
    [],
    { rules: ['User-agent: TestBot', `Disallow: ${CARD_PATH}$`, 'User-agent: *', 'Disallow: /'] },
  ],

  ['no card', /agent-card.json answers with status 404\.$/, [UNPUBLISHED]],
  ['bot protection', /status 403/, [FORBIDDEN]],
  ['a server error', /status 500/, [ofPath(/error log/, { status: 500 })]],
  ['a demand for HTTP/2', /status 505/, [ofPath(/Offer HTTP\/1.1/, { status: 505 })]],
  ['a card on another host', /another host, b.demo/, [ofPath(/Serve the card on this domain/, elsewhere)]],
  ['a redirect to HTTP', /leaves HTTPS/, [ofPath(/without this redirect/, redirectTo('http://a.demo/card'))]],
  ['a redirect to itself', /already requested/, [ofPath(/without this redirect/, redirectTo(CARD_PATH))]],
  ['a card that hangs', /did not answer in time/, [ofPath(/static files/, hang)]],
  [
    'a card that hangs at the older path',
    /404; and at a.demo\/.well-known\/agent.json/,
    [ofPath(/static files/, hang)],
    { path: LEGACY_CARD_PATH },
  ],
  ['bot protection at the older path', /404; and .*403/, [FORBIDDEN], { path: LEGACY_CARD_PATH }],
  [
    'a redirect at the older path',
    /404; and .*another host/,
    [ofPath(/on this domain/, elsewhere)],
    { path: LEGACY_CARD_PATH },
  ],
  ['a catch-all page', /soft 404/, [ofPath(/catch-all/, page('text/html', '<h1>Home</h1>'))]],

  ['an empty 200', /is empty/, [ofBody(/sends no content/, () => Buffer.alloc(0))]],
  ['unlabelled gzip', /gzip, and no header/, [GZIP]],
  ['unlabelled Brotli', /binary data/, [ofBody(/plain UTF-8/, brotliCompressSync)]],
  [
    'a false Content-Encoding',
    /Content-Encoding header names/,
    [ofPath(/no Content-Encoding/, jsonPage(CARD, { 'Content-Encoding': 'gzip' }))],
  ],
  ['UTF-16', /UTF-16/, [UTF16]],
  ['UTF-16 without a mark', /UTF-16/, [ofBody(/as UTF-8/, (body) => Buffer.from(String(body), 'utf16le'))]],
  ['a PHP warning', /other text before the JSON, "Warning: Undefined/, [PHP]],
  ["a cache's comment", /after the JSON/, [ofBody(/nothing after/, wrapping('', '\n<!-- cached -->'))]],
  [
    'a callback',
    /before the JSON.*after the JSON/,
    [ofBody(/nothing before/, wrapping('load(')), ofBody(/nothing after/, wrapping('', ');'))],
  ],
  ['a trailing comma', /syntax error/, [COMMA]],
  ['a card that is too large', /over 256 KiB/, [LARGE]],
  ['a card from before 0.2.5', /before A2A 0.2.5/, [OLDER]],
  [
    'names in snake case',
    /neither card shape/,
    [ofCard(/camelCase/, ({ name }) => ({ name, supported_interfaces: [] }))],
  ],
  ['a card in an envelope', /inside another object/, [ofCard(/outermost/, (data) => ({ data }))]],
  ['a card encoded twice', /inside a JSON string/, [ofCard(/outermost/, JSON.stringify)]],

  ['four faults in one body', /gzip.*UTF-16.*before the JSON.*0.2.5/, [OLDER, PHP, UTF16, GZIP]],
  ['a warning before a syntax error', /before the JSON.*syntax/, [COMMA, PHP]],
  ['a large card in gzip', /gzip.*256 KiB/, [LARGE, GZIP]],
  ['faults behind a fault', /has expired/, [EXPIRED, ROBOTS_DOWN, UNPUBLISHED]],
  ['no card behind a rule', /line 2/, [UNPUBLISHED], { rules: ['User-agent: *', 'Disallow: /'] }],
];

describe.concurrent('doing what the verdict says makes the next probe count the card', () => {
  test.for(BROKEN)('%s', async ([, cause, defects, more], { expect, onTestFinished }) => {
    let site = { defects, ...more };
    const world = await openWorld(onTestFinished, (host) => (host === 'a.demo' ? siteWith(site) : undefined));
    async function probe() {
      const server = site.defects.find((each) => each.server)?.server();
      if (server) await once(server.listen(0, SITE_ADDRESS), 'listening');
      world.setNetwork({ httpsPort: server?.address().port ?? world.web.address.httpsPort });
      return world.probe('a.demo').finally(() => server?.close());
    }

    const missed = await probe();
    const { sentence, steps } = verdictOf(missed);
    expect([missed.card, sentence]).toEqual([null, expect.stringMatching(cause)]);
    site = follow(steps, site);
    expect((await probe()).outcome, steps.join('\n')).toBe('card-v1');
  });
});

describe.concurrent('what was typed', () => {
  const openSound = (onTestFinished) => openWorld(onTestFinished, () => cardSite());

  test.for(['a.demo:443', 'a.demo?x=1', '"a.demo",', 'kim@a.demo', 'my_site.a.demo'])(
    '%s leads to the name that was meant',
    async (typed, { expect, onTestFinished }) => {
      const probe = await (await openSound(onTestFinished)).probe(typed);
      expect([probe.outcome, verdictOf(probe).steps]).toEqual([
        'invalid-domain',
        [expect.stringMatching(/(Probe|card on) a\.demo[:,]/)],
      ]);
    },
  );

  test.for([
    ['"bücher.demo",', 'bücher.demo'],
    ['bücher.demo:443', 'bücher.demo'],
    ['пример.рф,', 'пример.рф'],
    ['(a.இந்தியா)', 'a.இந்தியா'],
  ])('%s leads to the punycode of %s', async ([typed, name], { expect, onTestFinished }) => {
    const probe = await (await openSound(onTestFinished)).probe(typed);
    expect(probe.trace.meant).toBe(domainToASCII(name));
  });

  test.for([
    ['my_site.demo', /no underscore/],
    ['192.0.2.1', /no IP address/],
  ])('%s is told what a name must be', async ([typed, advice], { expect, onTestFinished }) => {
    expect(verdictOf(await (await openSound(onTestFinished)).probe(typed)).steps).toEqual([
      expect.stringMatching(advice),
    ]);
  });

  test('a URL that was not asked is not vouched for, and its password is kept nowhere', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openSound(onTestFinished);
    const probe = await world.probe('https://kim:zzq@pw@a.demo:8443/my/card.json');
    expect(verdictOf(probe)).toMatchObject({
      sentence: expect.stringMatching(/^a.demo serves/),
      caveats: [expect.stringMatching(/^https:\/\/a.demo:8443\/my\/card.json was not requested/)],
    });
    world.app.probes.save(probe);
    const bare = await world.probe('kim:zzq@a.demo');
    expect([
      asHar(probe, '1') + asText(probe) + JSON.stringify([probe, bare]),
      filesHolding(world.dataDir, 'zzq'),
    ]).toEqual([expect.not.stringContaining('zzq'), []]);
    for (const asked of ['https://a.demo/', `a.demo${CARD_PATH}`])
      expect(verdictOf(await world.probe(asked)).caveats).toEqual([]);
  });

  test('a subdomain is told that no Tranco list holds it', async ({ expect, onTestFinished }) => {
    const { caveats } = verdictOf(await (await openSound(onTestFinished)).probe('agents.a.demo'));
    expect(caveats).toEqual([expect.stringMatching(/would check only a.demo, if it lists this site/)]);
  });
});

test('a card at the older path counts, and is told what bars the current one', async ({
  expect,
  onTestFinished,
}) => {
  const world = await openWorld(onTestFinished, {
    'a.demo': routes({ [CARD_PATH]: { status: 403 }, [LEGACY_CARD_PATH]: jsonPage(CARD) }),
  });
  expect(verdictOf(await world.probe('a.demo')).steps).toEqual([
    expect.stringMatching(/^Fix the card's errors/),
    expect.stringMatching(/current clients look only at.*bot protection/),
  ]);
});

test('the heading agrees with the verdict, and a card that varies by version is said to', async ({
  expect,
  onTestFinished,
}) => {
  const world = await openWorld(onTestFinished, {
    'a.demo': routes({ [LEGACY_CARD_PATH]: jsonPage(CARD, { Vary: 'Accept, A2A-Version' }) }),
  });
  const verdicts = await Promise.all(
    ['a.demo', 'b.demo', 'intranet'].map((name) => world.probe(name).then(verdictOf)),
  );
  expect(verdicts.map(({ heading, caveats }) => [heading, ...caveats])).toEqual([
    ['To reach more clients:', expect.stringContaining('A2A-Version')],
    ["For the site's owner:"],
    ['What to try:'],
  ]);
});

test('the response that is validated is the one with the card, whichever decided', async ({
  expect,
  onTestFinished,
}) => {
  const broken = page('text/html', '{"skills": [],}');
  const world = await openWorld(onTestFinished, {
    'a.demo': routes({ [CARD_PATH]: broken, [LEGACY_CARD_PATH]: jsonPage({ error: 1 }) }),
  });
  expect(servedCard(await world.probe('a.demo'))).toMatchObject({
    url: `https://a.demo${CARD_PATH}`,
    text: broken.body,
  });
});

test('a request that was never written still has its user agent as curl', async ({
  expect,
  onTestFinished,
}) => {
  const { trace } = await (await openWorld(onTestFinished, {})).probe('a.demo');
  expect(asCurl(trace.entries[0], trace.userAgent)).toContain("-H 'User-Agent: TestBot/2.1");
});
