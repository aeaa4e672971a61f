import { describe, test } from 'vitest';
import { forwardingToWww } from '../../electron/demo/behaviours';
import { CLOSED_ADDRESS, jsonPage, page, redirectTo } from '../../electron/demo/site';
import { CARD_PATH, LEGACY_CARD_PATH, ROBOTS_PATH } from '../../shared/method';
import { verdictOf } from '../../shared/verdict';
import { CARD, cardSite, hang, openWorld, routes, text } from '../support/world';

const atCardPath = (reply) => routes({ [CARD_PATH]: reply });
const barring = (path) => routes({ [ROBOTS_PATH]: text(`User-agent: *\nDisallow: ${path}\n`) });
const elsewhere = redirectTo(`https://b.demo${CARD_PATH}`);

describe.concurrent('a verdict names the cause and the cure', () => {
  test.for([
    ['no card at all', routes({}), /agent-card.json answers with status 404\.$/, /^Serve the card as JSON/],
    ['bot protection', atCardPath({ status: 403 }), /status 403/, /bot protection/],
    [
      'a site that has moved',
      { reply: () => elsewhere },
      /robots.txt redirects to another host, b.demo, which bars/,
      /^Serve robots.txt and the card on this domain/,
    ],
    [
      'a failing robots.txt',
      routes({ [ROBOTS_PATH]: { status: 503 } }),
      /robots.txt answers with status 503/,
      /with 404 if there is none/,
    ],
    ['a trailing comma', atCardPath(page('text/html', '{"name": "A",}')), /syntax error/, /trailing commas/],
    [
      'a card that is too large',
      atCardPath(jsonPage({ ...CARD, filler: 'x'.repeat(300_000) })),
      /over 256 KiB/,
      /Shorten/,
    ],
    ['an expired certificate', { tls: 'expired' }, /certificate of a.demo has expired/, /Renew/],
    ['a closed port', { dns: [CLOSED_ADDRESS] }, /nothing listens/, /port 443 of a.demo/],
    [
      'a www. form without an address',
      forwardingToWww('a.demo'),
      /at www.a.demo.* has no address/,
      /Give www.a.demo itself/,
    ],
    // In these, the older path's 404 is the outcome, and the fault lies at the current path.
    [
      'a redirect of the card alone',
      atCardPath(elsewhere),
      /another host, b.demo; and .*agent.json answers with status 404/,
      /^Serve the card on this domain.*there\.$/,
    ],
    [
      'a rule for the card alone',
      barring('/.well-known/agent-'),
      /line 2 of robots.txt/,
      /^Add "Allow: \/.well-known\/agent-card.json"/,
    ],
    ['a rule that no Allow outdoes', barring(`${CARD_PATH}$`), /line 2 of robots.txt/, /^Delete line 2/],
    [
      'a card that hangs',
      atCardPath(hang),
      /agent-card.json, the server did not answer in time/,
      /static files/,
    ],
    [
      'a card at the older path only',
      routes({ [CARD_PATH]: { status: 403 }, [LEGACY_CARD_PATH]: jsonPage(CARD) }),
      /serves a v1.0 Agent Card/,
      /current clients look only at.*bot protection/,
    ],
  ])('%s', async ([, site, cause, cure], { expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, { 'a.demo': site });
    expect(verdictOf(await world.probe('a.demo'))).toEqual({
      sentence: expect.stringMatching(cause),
      advice: expect.stringMatching(cure),
    });
  });

  test('a card on a subdomain, which no Tranco list holds', async ({ expect, onTestFinished }) => {
    const world = await openWorld(onTestFinished, { 'agents.a.demo': cardSite() });
    expect(verdictOf(await world.probe('agents.a.demo')).caveat).toMatch(/^Tranco lists this site as a.demo/);
  });
});
