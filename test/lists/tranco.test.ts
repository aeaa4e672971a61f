import { readdirSync } from 'node:fs';
import { describe, test } from 'vitest';
import { zipOf } from '../../electron/base/zip';
import { jsonPage, page, redirectTo } from '../../electron/demo/site';
import { Lists } from '../../electron/lists/lists';
import { openTransport } from '../../electron/net/transport';
import { cliJson } from '../support/cli';
import { cardSite, openWorld } from '../support/world';

const CSV = '1,one.demo\n2,two.demo\n3,three.demo\n';
const METADATA = {
  list_id: 'AB12C',
  available: true,
  failed: false,
  download: 'https://tranco-list.eu/download/AB12C/1000000',
  created_on: '2026-10-07T22:00:02.014599',
  configuration: {
    providers: ['crux', 'radar'],
    startDate: '2026-09-08',
    endDate: '2026-10-07',
    combinationMethod: 'dowdall',
    filterPLD: 'on',
  },
};
const BY_ID = '/api/lists/id/AB12C';
const ZIP = '/download_daily/AB12C';
const PLAIN = '/download/AB12C/1000000';

/** A path with several replies gives them in turn, and then keeps to the last. */
async function mockTranco(onDone, replies) {
  const next = (path) =>
    Array.isArray(replies[path])
      ? replies[path].length > 1
        ? replies[path].shift()
        : replies[path][0]
      : replies[path];
  const world = await openWorld(onDone, (host) => (host === 'tranco-list.eu' ? { reply: next } : cardSite()));
  // Each wait passes at once, and is recorded.
  const waits = [];
  const clock = {
    now: () => waits.reduce((total, ms) => total + ms, 0),
    wall: Date.now,
    sleep: async (ms) => waits.push(ms),
  };
  const lists = new Lists(world.app.folder.lists, {
    clock,
    openTransport: () => openTransport(world.settings, () => null),
    userAgent: () => 'TestBot',
  });
  return { ...world, waits, download: (id) => lists.read({ kind: 'tranco', id }) };
}

describe.concurrent('Tranco', () => {
  test('crawls the latest list, and records where it came from', async ({ expect, onTestFinished }) => {
    const world = await mockTranco(onTestFinished, {
      '/api/lists/date/latest': jsonPage(METADATA),
      [ZIP]: redirectTo('/files/list.zip', 307),
      '/files/list.zip': page(
        'application/zip',
        Buffer.from(await zipOf({ 'top-1m.csv': Buffer.from(CSV) })),
      ),
    });
    const [crawl] = await cliJson(world.dataDir, 'crawl', '--tranco', 'latest', '--top', '2');
    expect(crawl).toMatchObject({
      state: 'finished',
      listed: 2,
      list: { top: 2, sha256: expect.stringMatching(/^[0-9a-f]{64}$/) },
    });
    expect(crawl.list.tranco).toEqual({
      id: 'AB12C',
      createdOn: METADATA.created_on,
      windowStart: '2026-09-08',
      windowEnd: '2026-10-07',
      sources: ['crux', 'radar'],
      combination: 'dowdall',
      payLevelDomains: true,
    });
  });

  test('finds a list by its day, and says if that day has none', async ({ expect, onTestFinished }) => {
    const world = await mockTranco(onTestFinished, {
      '/api/lists/date/2026-10-07': jsonPage(METADATA),
      [ZIP]: page('application/zip', Buffer.from(await zipOf({ 'top-1m.csv': CSV }))),
    });
    expect((await world.download('2026-10-07')).provenance.name).toBe('Tranco AB12C');
    await expect(world.download('2017-01-01')).rejects.toThrow('Tranco has no list for 2017-01-01');
    await expect(world.download('07/10/2026')).rejects.toThrow('a day such as 2026-10-01');
  });

  test('waits out the rate limit and a list that is not ready, takes the CSV if there is no zip, and downloads once', async ({
    expect,
    onTestFinished,
  }) => {
    const world = await mockTranco(onTestFinished, {
      [BY_ID]: [
        { status: 429, headers: { 'Retry-After': '2' } },
        jsonPage({ available: false }),
        jsonPage(METADATA),
      ],
      [ZIP]: { status: 403 },
      [PLAIN]: page('text/csv', CSV),
    });
    expect((await world.download('AB12C')).reading.rows).toBe(3);
    expect(world.waits).toEqual([0, 2_000, 2_200, 1_100, 1_100]);
    await world.download('AB12C');
    expect(world.sentTo('tranco-list.eu')).toEqual([BY_ID, BY_ID, BY_ID, ZIP, PLAIN, BY_ID]);
  });

  test.for([
    ['an unknown ID', {}, /no list with the ID/],
    ['a failed list', { [BY_ID]: jsonPage({ available: false, failed: true }) }, /failed to generate/],
    ['a list that stays unready', { [BY_ID]: jsonPage({ available: false }) }, /not ready yet/],
    [
      'a broken download',
      {
        [BY_ID]: jsonPage(METADATA),
        [ZIP]: (response) => response.socket.end('HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n1,a.com\n'),
      },
      /nothing was kept/,
    ],
    [
      'a download that just stops',
      {
        [BY_ID]: jsonPage(METADATA),
        [PLAIN]: (response) => response.socket.end('HTTP/1.0 200 OK\r\n\r\n1,a.com\n2,b.co'),
      },
      /cut short/,
    ],
    [
      'a page that is no list',
      { [BY_ID]: jsonPage(METADATA), [ZIP]: page('text/html', '<h1>Down for maintenance</h1>') },
      /no domain name/,
    ],
  ])('%s leaves no list behind', async ([, replies, message], { expect, onTestFinished }) => {
    const world = await mockTranco(onTestFinished, replies);
    await expect(world.download('AB12C')).rejects.toThrow(message);
    expect(readdirSync(world.app.folder.lists)).toEqual([]);
  });
});
