// Queries without c-ares. It cannot reach a resolver such as `fe80::1%eth0`, since Node drops the zone. Nor does it say
// when an answer was cut short, and TCP then failed.
import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { existsSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import packet, { type DecodedPacket } from 'dns-packet';
import { codeOf } from '../../../shared/basics/errors';
import type { Cancel, Clock } from '../../base/clock';
import { QUERY_TIMEOUT_MS, type OnQueryEnd, type Query } from './dns-batches';

const RESOLVER_CONFIG = '/etc/resolv.conf';
/** The size that no path fragments, and room for over seventy addresses. */
const MAX_REPLY_BYTES = 1_232;
const LINK_LOCAL = /^\[?(fe80:[^%\]]*)(?:%([^\]]+))?(?:\]:?(\d*))?$/i;
const WITH_PORT = /^\[?(.*?)\]?(?::(\d+))?$/;
/** By response code, as c-ares names them. */
const ERROR_CODES = [null, 'EFORMERR', 'ESERVFAIL', 'ENOTFOUND', 'ENOTIMP', 'EREFUSED'];

export function isLinkLocal(server: string): boolean {
  return LINK_LOCAL.test(server);
}

/** Gives a link-local resolver its zone: the one that the system names, or else each that it could be. */
export function withZones(server: string): string[] {
  const [, address, zone, port] = LINK_LOCAL.exec(server) ?? [];
  if (!address || zone) return [server];
  const config = existsSync(RESOLVER_CONFIG) ? readFileSync(RESOLVER_CONFIG, 'utf8') : '';
  const named = [...config.matchAll(/^nameserver\s+(\S+)%(\S+)/gm)].flatMap(([, listed, itsZone]) =>
    listed?.toLowerCase() === address.toLowerCase() ? [itsZone] : [],
  );
  const zones = named.length > 0 ? named : localZones();
  return zones.map((each) => (port ? `[${address}%${each}]:${port}` : `${address}%${each}`));
}

function localZones(): string[] {
  return Object.entries(networkInterfaces()).flatMap(([name, entries]) => {
    const scope = entries?.find(({ scopeid }) => scopeid)?.scopeid;
    return scope ? [process.platform === 'win32' ? String(scope) : name] : [];
  });
}

/** One query, which ends once with addresses or an error code. Returns a function that ends it now. */
export function queryDirectly(
  server: string,
  { name, family }: Query,
  clock: Clock,
  onEnd: OnQueryEnd,
): () => void {
  const [, address = server, port] = isIP(server) ? [] : (WITH_PORT.exec(server) ?? []);
  const id = randomInt(65_536);
  const type = family === 4 ? 'A' : 'AAAA';
  const socket = createSocket(address.includes(':') ? 'udp6' : 'udp4');
  let cancelTimer: Cancel | null = clock.after(QUERY_TIMEOUT_MS, () => end('ETIMEOUT'));

  function end(code: string | null, addresses: string[] = []): void {
    if (!cancelTimer) return;
    cancelTimer();
    cancelTimer = null;
    socket.close();
    onEnd(code, addresses);
  }

  socket.on('error', (error) => end(codeOf(error)));
  socket.on('message', (message) => {
    const reply = decoded(message);
    if (reply?.id !== id || reply.questions?.[0]?.name.toLowerCase() !== name) return;
    const addresses = (reply.answers ?? []).flatMap((answer) => (answer.type === type ? [answer.data] : []));
    const code = ERROR_CODES[(reply.flags ?? 0) & 0xf];
    // A reply that was cut before its first address does not say that there is none.
    if (reply.flag_tc && addresses.length === 0) return end('ETRUNCATED');
    end(code === undefined || !addresses.every(isIP) ? 'EBADRESP' : code, addresses);
  });
  socket.once('connect', () =>
    socket.send(
      packet.encode({
        type: 'query',
        id,
        flags: packet.RECURSION_DESIRED,
        questions: [{ type, name }],
        additionals: [{ type: 'OPT', name: '.', udpPayloadSize: MAX_REPLY_BYTES } as packet.OptAnswer],
      }),
    ),
  );
  socket.connect(Number(port || 53), address);
  return () => end('ECANCELLED');
}

function decoded(message: Buffer): DecodedPacket | null {
  try {
    return packet.decode(message);
  } catch {
    return null;
  }
}
