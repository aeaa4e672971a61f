import { expect, onTestFinished, test } from 'vitest';
import { jsonPage, page, redirectTo } from '../../electron/demo/site';
import { CARD_PATH, ROBOTS_PATH } from '../../shared/census/method';
import { leadOf } from '../../shared/probes/trace';
import { asHar } from '../../shared/probes/trace-export';
import { verdictText } from '../../shared/probes/verdict';
import { openWorld, routes, text } from '../support/world';

const HOME = page('text/html', '<p>Home');
const everythingTo = (url) => ({ reply: (path) => (path === url ? HOME : redirectTo(url, 302)) });
const cardPath = (reply, more = {}) => routes({ [CARD_PATH]: reply, ...more });
const probe = async (site) => (await openWorld(onTestFinished, { 'a.demo': site })).probe('a.demo');

test.each([
  [
    'an error page',
    cardPath(redirectTo(`/Error?aspxerrorpath=${CARD_PATH}`, 302)),
    'redirect-to-page',
    /login/,
  ],
  [
    'Cloudflare Access',
    everythingTo('https://team.cloudflareaccess.com/cdn-cgi/access/a.demo'),
    'login',
    /can stay on/,
  ],
  ['Okta', everythingTo('https://acme.okta.com/app/1'), 'login', /can stay on/],
  ["Microsoft's sign-in", everythingTo('https://login.microsoftonline.com/t/saml2'), 'login', /can stay on/],
  ['the home page', everythingTo('/'), 'redirect-to-page', /three times/],
  [
    'a disallowed page',
    cardPath(redirectTo('/shop', 302), { [ROBOTS_PATH]: text('User-agent: *\nDisallow: /shop') }),
    'redirect-to-page',
    /three times/,
  ],
  ['another host', everythingTo('https://b.demo/'), 'robots-disallowed:redirect', /b.demo, which disallows/],
  [
    'a JSON error',
    cardPath(jsonPage({ name: 'NotFound', message: 'No route' })),
    'json-not-card:object',
    /supportedInterfaces/,
  ],
])('a site that leads to %s is told only what was seen', async (_, site, reason, untrue) => {
  const result = await probe(site);
  expect(result.reason).toBe(reason);
  expect(verdictText(result)).not.toMatch(untrue);
});

test("the verdict leads with the v1.0 path, and gives the census's outcome second", async () => {
  const result = await probe(cardPath(redirectTo('https://b.demo/card.json', 302)));
  expect([result.detail, leadOf(result)]).toMatchObject([
    '404',
    { outcome: 'redirect-error', request: { step: CARD_PATH } },
  ]);
  expect(verdictText(result)).toMatch(
    /redirects to another host[^]*The census's outcome is "HTTP error" \(404\)/,
  );
});

test('a card with nothing in it is counted, and said to have errors', async () => {
  expect(verdictText(await probe(cardPath(jsonPage({ supportedInterfaces: [] }))))).toMatch(
    /but it has \d+ errors[^]*by its shape alone/,
  );
});

test('a HAR marks a body that was cut', async () => {
  const { entries } = JSON.parse(
    asHar(await probe(cardPath(page('text/html', '<p>'.repeat(100_000)))), '1'),
  ).log;
  expect(entries.map(({ response }) => response.content._isTruncated)).toEqual([undefined, true, undefined]);
});
