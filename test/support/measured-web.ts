// The Tranco million as public measurements describe it. docs/performance.md gives the sources and the assumptions.
import { createHash } from 'node:crypto';
import { CARD_PATH } from '../../shared/census/method';
import { ownAddress } from './simulated-crawl';

export const SHOP_NETWORK = '12.1.';
const EDGE_NETWORK = '12.2.';
const ANYCAST = ['12.3.0.1', '12.3.1.1'];
const CDN_MARK = ['CF-RAY', 'simulated'];

export const isAtCdn = (address) => address.startsWith(EDGE_NETWORK) || ANYCAST.includes(address);

/** In thousandths of the list. */
const UNREACHABLE = [
  [90, { isGone: true, truth: 'network-error dns' }],
  [8, { dns: 'servfail', truth: 'network-error dns' }],
  [5, { dns: 'silent', truth: 'timeout dns' }],
  [30, { connect: 'drop', truth: 'timeout connect' }],
  [15, { connect: 'refused', truth: 'network-error refused' }],
  [25, { connect: 'certificate', truth: 'network-error tls' }],
  [5, { reply: 'drop', truth: 'timeout response' }],
  [2, { reply: 'reset', truth: 'network-error reset' }],
];
/** In thousandths of the reachable sites. The simulator serves no rules, so a 500 stands for a robots.txt that disallows all. */
const ANSWERS = [
  [88, { status: 500, truth: 'robots-disallowed 500' }],
  [55, { status: 403, truth: 'http-error 403' }],
  [15, { status: 429, truth: 'robots-disallowed 429' }],
  [0.33, { status: 404, hasCard: true, truth: 'card-v1' }],
];
const NO_CARD = { status: 404, truth: 'http-error 404' };

function drawn(table, thousandths) {
  for (const [width, row] of table) if ((thousandths -= width) < 0) return row;
  return null;
}

/** Of the reachable sites, by how far down the list they are. The shops are among the CDN's. */
function sharesAt(depth) {
  const cdn = depth < 0.001 ? 0.23 : depth < 0.01 ? 0.34 : depth < 0.1 ? 0.4 : 0.46;
  return { cdn, shops: depth < 0.3 ? 0.02 : 0.044 };
}

/** The same for an index every time. `depth` runs from 0 to 1 down the list, and `anycastShare` of the CDN's sites share two addresses. */
export function measuredSite(index, depth, anycastShare = 0) {
  const bytes = createHash('sha256').update(String(index)).digest();
  const [fate, answer, host, detail, hop, anycast] = [0, 4, 8, 12, 16, 20].map(
    (at) => bytes.readUInt32BE(at) / 2 ** 32,
  );
  const unreachable = drawn(UNREACHABLE, 1_000 * fate);
  if (unreachable) return { addresses: [ownAddress(index)], ...unreachable };
  const { cdn, shops } = sharesAt(depth);
  // A few hosts have thousands of sites, and thousands have a few.
  const server = Math.floor(5_000 ** detail);
  const addresses =
    host < shops
      ? [`${SHOP_NETWORK}0.${Math.floor(3 * detail ** 2)}`]
      : host < cdn
        ? anycast < anycastShare
          ? ANYCAST
          : [`${EDGE_NETWORK}${bytes[24] % 96}.${bytes[25]}`]
        : [host < cdn + 0.12 ? `14.${server % 250}.0.${Math.floor(server / 250)}` : ownAddress(index)];
  const own = drawn(ANSWERS, 1_000 * answer) ?? NO_CARD;
  return { addresses, isCdn: host < cdn, redirects: hop < 0.35 && !own.hasCard, replyMs: 40, ...own };
}

/** Gives a simulated network the sites' latencies and answers. */
export function serveMeasuredWeb(network, site) {
  const siteAt = (host) => (/^s\d/.test(host) ? site(parseInt(host.slice(1))) : null);
  const { roundTripMs: jitter } = network;
  // Half of the median handshake, with a CDN and without.
  network.roundTripMs = (host) => Math.round((jitter() / 65) * (!host ? 60 : siteAt(host)?.isCdn ? 28 : 88));
  network.request = (_address, host, path) => {
    const { status, isCdn, redirects, hasCard } = siteAt(host);
    const headers = isCdn ? [CDN_MARK] : [];
    if (!status) return undefined;
    // It stands for the redirect to `www.`, which doubles a site's requests.
    if (redirects && !path.includes('?'))
      return { status: 301, headers: [...headers, ['Location', `${path}?moved`]] };
    return { status: hasCard && path === CARD_PATH ? 200 : status, headers };
  };
}
