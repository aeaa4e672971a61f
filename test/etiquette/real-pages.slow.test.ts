import { describe, test, vi } from 'vitest';
import { page, redirectTo } from '../../electron/demo/site';
import { POLICY, htmlPage, picture, script, visit } from '../support/visits';
import { openWorld, routes, text } from '../support/world';

vi.setConfig({ maxConcurrency: 3 });

const raw =
  (head, body = 'Words') =>
  (response) =>
    response.socket.end(Buffer.concat([Buffer.from(head, 'latin1'), Buffer.from(body)]));
const utf8 = (words) => Buffer.from(words).toString('latin1');
const refresh = (to) => htmlPage(`<meta http-equiv=refresh content="0; url=${to}">Moving`);
const texts = ({ pages }) => pages.map((each) => each.text);

describe.concurrent('a visit', () => {
  test('reads the replies that a crawl reads, and passes their headers on as they came', async ({
    expect,
    onTestFinished,
  }) => {
    const replies = {
      '/folded': raw('HTTP/1.1 200 OK\r\nContent-Type:\r\n text/html\r\nContent-Length : 5\r\n\r\n'),
      '/line-feeds': raw(
        'HTTP/1.1 200 OK\nContent-Type: text/html\nContent-Length: 5\nContent-Length: 5\n\n',
      ),
      '/trailer': raw(
        'HTTP/1.1 200 OK\r\nTrailer: X\r\nContent-Type: text/html\r\nContent-Length: 5\r\n\r\n',
      ),
      '/named': raw(
        `HTTP/1.1 200 \xe9\r\nContent-Length: 5\r\nContent-Disposition: inline; filename=${utf8('日本')}\r\nSet-Cookie: a=${utf8('é')}\r\n\r\n`,
      ),
      '/head': htmlPage(
        `<body><script type=module>document.body.append((await fetch('/size', { method: 'HEAD' })).headers.get('content-length'))</script>`,
      ),
    };
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        ...replies,
        '/size': (response) => response.socket.write('HTTP/1.1 200 OK\r\nContent-Length: 77\r\n\r\n'),
      }),
    });
    const log = await visit(
      world,
      Object.keys(replies).map((path) => `a.demo${path}`),
    );
    expect([log.reason, texts(log)]).toEqual([null, ['Words', 'Words', 'Words', 'Words', '77']]);
    expect(world.log.requests.at(-1).headers.cookie).toBe(`a=${utf8('é')}`);
  });

  test('judges the page that a script or a meta tag leads to, and goes on to the next', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        [POLICY[0]]: text('User-agent: *\nDisallow: /private'),
        '/to-gone': refresh('/gone'),
        '/gone': { status: 404, body: '' },
        '/to-private': htmlPage(`<script>setTimeout(() => location.replace('/private'), 200)</script>`),
        '/to-unknown': refresh('https://unknown.demo/'),
        '/posts': htmlPage(
          '<form method=post action=/buy></form><script>document.forms[0].submit()</script>',
        ),
        '/file': { status: 200, headers: { 'Content-Disposition': 'attachment' }, body: 'x' },
        '/paper': page('application/pdf', '%PDF-1.1\n'),
        '/to-page': refresh('/'),
        '/': htmlPage(`Words<script>alert('Hello'); fetch('/count', { method: 'POST' })</script>`),
      }),
    });
    const paths = [
      '/private',
      '/to-gone',
      '/to-private',
      '/to-unknown',
      '/posts',
      '/file',
      '/paper',
      '/to-page',
    ];
    const { reason, pages } = await visit(
      world,
      paths.map((path) => `a.demo${path}`),
    );
    expect(reason.replaceAll('https://a.demo', '').split('\n')).toEqual([
      '/private was refused by Canvass. robots.txt disallows it, in line 2: Disallow: /private',
      '/to-gone led to /gone, which answered 404 Not Found',
      expect.stringMatching(/^\/to-private led to \/private, which was refused by Canvass/),
      expect.stringMatching(/^\/to-unknown led to https:\/\/unknown.demo\/, which could not be fetched/),
      expect.stringMatching(/^\/posts led to POST \/buy, which was refused by Canvass.*nobody to ask/),
      '/file is a download, and a visit only opens pages.',
      '/paper is a download, and a visit only opens pages.',
    ]);
    expect(pages).toMatchObject([
      {
        url: 'https://a.demo/',
        text: 'Words',
        withheld: expect.stringContaining('Canvass refused 1 request'),
      },
    ]);
    expect(world.repeatedUrls()).toBe(0);
  });

  test("counts an action that was refused because its site's rules are unknown", async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        '/': htmlPage(`Words<script>fetch('https://b.demo/count', { method: 'POST' })</script>`),
      }),
      'b.demo': routes({ [POLICY[0]]: { status: 503 } }),
    });
    const { pages } = await visit(world, ['a.demo']);
    expect(pages).toMatchObject([{ withheld: expect.stringContaining('Canvass refused 1 request') }]);
    expect(world.sentTo('b.demo')).toEqual([POLICY[0]]);
  });

  test('follows a redirect to plain HTTP with HTTPS, unless that is where it came from', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        '/contact': redirectTo('http://a.demo/contact/'),
        '/contact/': htmlPage('Words'),
        '/plain': redirectTo('http://a.demo/plain'),
      }),
    });
    const log = await visit(world, ['a.demo/contact', 'a.demo/plain']);
    expect([log.state, log.reason, texts(log)]).toEqual([
      'refused',
      expect.stringContaining('only HTTPS is used'),
      ['Words'],
    ]);
    expect(world.sentTo('a.demo')).toEqual([...POLICY, '/contact', '/contact/', '/plain']);
  });

  test("reads frames and shadow roots in their places, whatever the page's scripts have redefined", async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        '/': htmlPage(`<script>eval = Map = Promise = JSON = Array.prototype.map = null; history.replaceState(0, '', '/moved')</script>
          <img name=links><img name=body><h1>A  <b>bold</b>
          title</h1><p>One<br>two</p><pre> a  b</pre><table><tr><td>x<td>y<tr><td>z</table>
          <div hidden>No</div><div style="visibility: hidden">No</div><iframe hidden srcdoc=No></iframe>
          <x-a><template shadowrootmode=closed><div>Shadow <slot></slot> <a href="mailto:in@shadow.demo"></a></div></template>slotted</x-a>
          <iframe srcdoc=Written></iframe><iframe src=https://b.demo/></iframe><iframe src=/meta></iframe><iframe src=/private></iframe><p>End`),
        '/meta': htmlPage('<meta name=robots content=noai>No'),
        '/private': htmlPage('No', { 'Cache-Control': 'no-store' }),
      }),
      'b.demo': routes({
        '/': htmlPage('Apart <a href="mailto:in@frame.demo"></a><iframe src=https://a.demo/inner></iframe>'),
      }),
    });
    const { pages } = await visit(world, ['a.demo']);
    expect(pages).toMatchObject([
      {
        url: 'https://a.demo/moved',
        text: expect.stringMatching(
          /^A bold title\n\nOne\ntwo\n\n a {2}b\nx\ty\nz\nShadow slotted\nWritten\nApart\n/,
        ),
        addresses: ['in@shadow.demo', 'in@frame.demo'],
        withheld: expect.stringContaining('A frame was left out'),
      },
    ]);
    expect(pages[0].text).not.toMatch(/No$/m);
  });

  test('with text only, asks for no image, font or media, nor for the rules of their hosts', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        '/': htmlPage(`<style>@font-face { font-family: f; src: url(/font) } body { font-family: f; background: url(/back) }</style>
          <body><img src=https://b.demo/i><video src=/film poster=/poster></video><audio src=/sound autoplay></audio><script src=/code></script>`),
        '/code': script('document.body.append("Words")'),
      }),
      'b.demo': routes({ '/i': picture('red') }),
    });
    const log = await visit(world, ['a.demo'], { textOnly: true });
    expect([texts(log), world.log.requests.map(({ path }) => path), log.audit.length]).toEqual([
      ['Words'],
      [...POLICY, '/', '/code'],
      4,
    ]);
  });

  test("takes each page from the site, and waits neither for a service worker's copy nor for an event stream", async ({
    expect,
    onTestFinished,
  }) => {
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({
        '/': htmlPage(`First<script>navigator.serviceWorker.register('/worker')</script>`),
        '/worker': script(`onfetch = (event) => event.respondWith(new Response('Copy'))`),
        '/second': htmlPage(`Second<script>new EventSource('/events'); fetch('/other')</script>`),
        '/events': (response) =>
          response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: 1\n\n'),
        '/other': text(''),
      }),
    });
    expect(texts(await visit(world, ['a.demo', 'a.demo/second']))).toEqual(['First', 'Second']);
    expect(world.app.visits.agent.publishers()).toMatchObject([{ errors: 0 }]);
  });

  test('gives up a page whose script never ends, and opens the next', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, {
      'a.demo': routes({ '/stuck': htmlPage('<script>for (;;);</script>'), '/': htmlPage('Words') }),
    });
    const log = await visit(world, ['a.demo/stuck', 'a.demo']);
    expect([log.state, log.reason, texts(log)]).toEqual([
      'halted',
      expect.stringContaining('did not respond'),
      ['Words'],
    ]);
  });
});
