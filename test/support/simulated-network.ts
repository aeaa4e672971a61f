// A network with no sockets, on a manual clock. It stands in for the transport, and all above that is real.
import { addressGuard, familyOf } from '../../electron/net/address-guard';
import { AwakeClock } from '../../electron/net/awake-clock';
import { askRound } from '../../electron/net/dns/dns-client';
import { CARD_PATH } from '../../shared/census/method';
import { CARD } from './world';

const CARD_BYTES = Buffer.from(JSON.stringify(CARD));
const RESEND_TIMES = [300, 900, 2_100, 4_500];
const SYN_TIMES = [0, 1_000, 3_000];

const failed = (cause, detail, addresses, outcome = 'network-error') => ({
  kind: 'failure',
  cause,
  addresses,
  failure: { outcome, detail, message: `Simulated: ${detail}` },
});

/**
 * `siteOf` gives `{ addresses, dns, connect, reply, hasCard, replyMs }` for a host, or nothing if it does not exist.
 * A scenario replaces the hooks of `network` to make faults.
 */
export function simulatedNetwork(clock, siteOf, random) {
  const awake = new AwakeClock(clock);
  const open = new Set();
  const network = {
    open,
    hasIpv6: false,
    seen: { dnsChecks: 0 },
    roundTripMs: () => 40 + 10 * Math.floor(6 * random()),
    /** For a name and a family: a reply in place of the true one, or `silent`. */
    dns: () => undefined,
    /** For an address and a host: `drop`, `refused`, `reset`, `certificate` or `no-route` in place of the site's own behaviour. */
    syn: () => undefined,
    /** For an address, a host and a path: a response's `{ status, headers }` in place of the true one. */
    request: () => undefined,
    /** Whether packets to and from an address are lost now. TCP sends them again. */
    drops: () => false,
    /** Ends every open connection, with a reset or in silence. */
    cut: (how) => open.forEach((connection) => connection.cut(how)),
  };

  function trueReply(name, family) {
    const site = siteOf(name);
    if (!site) return { kind: 'no-such-name' };
    if (site.dns) return site.dns === 'silent' ? 'silent' : { kind: 'failed', code: 'ESERVFAIL' };
    const addresses = site.addresses.filter((address) => familyOf(address) === family);
    return addresses.length > 0 ? { kind: 'addresses', addresses } : { kind: 'no-data' };
  }

  function query(name, family, _attempt, onReply) {
    if (name.startsWith('canvass-')) network.seen.dnsChecks++;
    const reply = network.dns(name, family) ?? trueReply(name, family);
    return reply === 'silent' ? () => {} : clock.after(network.roundTripMs(), () => onReply(reply));
  }

  async function connect({ host, addresses, moreAddresses, limitMs }) {
    const startedAt = clock.now();
    const fates = new Map();
    let all = addresses;
    const send = (some) =>
      some.find(
        (address) =>
          !fates
            .set(
              address,
              network.drops(address) ? 'drop' : (network.syn(address, host) ?? siteOf(host)?.connect),
            )
            .get(address),
      );
    const having = (fate) => all.filter((address) => fates.get(address) === fate);
    const timeOut = async (detail, tried) => {
      await clock.sleep(Math.max(0, startedAt + limitMs - clock.now()));
      return failed('lost', detail, tried, 'timeout');
    };
    for (const synMs of SYN_TIMES.filter((ms) => ms < limitMs)) {
      if (synMs > 0) await clock.sleep(Math.max(0, startedAt + synMs - clock.now()));
      let address = send(synMs > 0 ? having('drop') : all);
      if (!address && synMs === 0 && moreAddresses) {
        const more = await moreAddresses();
        all = [...all, ...more];
        address = send(more);
      }
      if (having('certificate').length > 0)
        return clock.sleep(160).then(() => failed('certificate', 'tls', all));
      if (!address && having('drop').length > 0) continue;
      const tripMs = network.roundTripMs(host);
      if (address && clock.now() + 2 * tripMs > startedAt + limitMs) return timeOut('tls', [address]);
      await clock.sleep(address ? 2 * tripMs : tripMs);
      const ms = clock.now() - startedAt;
      if (address)
        return {
          kind: 'connected',
          opened: connection(host, address),
          address,
          ms,
          timings: { connectMs: ms - tripMs },
        };
      if (having('reset').length > 0) return failed('lost', 'tls', having('reset'));
      return having('refused').length > 0
        ? failed('lost', 'refused', having('refused'))
        : failed('no-route', 'unreachable', all);
    }
    const end = await timeOut('connect', having('drop'));
    return having('refused').length > 0 ? failed('lost', 'refused', having('refused')) : end;
  }

  function connection(host, address) {
    let [interrupt, isSilent] = [null, false];
    const self = {
      address,
      idleSince: clock.now(),
      isUsable: true,
      bytesReceived: 0,
      isStranded: () => false,
      wasCrossed: () => false,
      unsafeForMs: () => 0,
      close: () => void ((self.isUsable = false), open.delete(self)),
      hangUp: () => self.close(),
      cut: (how) => {
        isSilent = true;
        if (how !== 'reset') return;
        self.close();
        interrupt?.();
      },
      get: (path, _headers, { limitMs }) =>
        new Promise((resolve) => {
          const site = siteOf(host);
          const isCard = path === CARD_PATH && site.hasCard;
          const reply = isSilent
            ? 'drop'
            : (network.request(address, host, path) ?? site.reply ?? { status: isCard ? 200 : 404 });
          const ms = network.roundTripMs() + (site.replyMs ?? 0);
          const fail = (outcome, detail) => (self.close(), resolve(failed('lost', detail, [], outcome)));
          const timeOut = (afterMs) => clock.after(afterMs, () => fail('timeout', 'response'));
          const sentAt = clock.now();
          interrupt = () => fail('network-error', 'reset');
          if (reply === 'drop' || ms > limitMs) return void timeOut(limitMs);
          clock.after(ms, async () => {
            for (const resendMs of RESEND_TIMES)
              if (network.drops(address)) await clock.sleep(Math.max(0, sentAt + resendMs - clock.now()));
            const takenMs = clock.now() - sentAt;
            if (isSilent || network.drops(address) || takenMs > limitMs)
              return void timeOut(Math.max(0, limitMs - takenMs));
            if (reply === 'reset') return interrupt();
            const body = reply.status === 200 ? { bytes: CARD_BYTES, end: 'whole' } : null;
            self.idleSince = clock.now();
            resolve({ kind: 'response', ms: takenMs, response: { headers: [], ...reply, body } });
          });
        }),
    };
    open.add(self);
    return self;
  }

  const transport = {
    awake,
    trust: { usesSystemStore: false, extra: [] },
    resolvers: {
      servers: ['simulated'],
      readServers: () => {},
      describeSilence: () => 'No resolver answers.',
    },
    permits: addressGuard([]),
    excludes: () => false,
    mayReachIpv6: () => network.hasIpv6,
    ask: (question) => askRound({ query }, awake, question),
    connect,
    close: () => awake.close(),
  };
  return { network, transport };
}

/** As nginx's `limit_req` with `nodelay`. Gives a function that says whether one more is allowed now. */
export function leakyBucket(clock, perSecond, burst) {
  let [excess, at] = [0, -Infinity];
  return () => {
    const next = Math.max(0, excess - (perSecond * (clock.now() - at)) / 1_000 + 1);
    if (next > burst) return false;
    [excess, at] = [next, clock.now()];
    return true;
  };
}
