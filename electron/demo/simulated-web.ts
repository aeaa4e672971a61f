import { createSocket, type Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { isIPv6, type AddressInfo, type Socket } from 'node:net';
import { createSecureContext, type SecureContext, type TlsOptions } from 'node:tls';
import packet, { type Answer } from 'dns-packet';
import { Authority } from '../net/tls/authority';
import { PERMITTED_NETWORK, SITE_ADDRESS, after, type Page, type Site, type SiteDirectory } from './site';

export interface SimulatedWeb {
  /** What a client needs to reach it. */
  address: { dnsServer: string; httpsPort: number; allowNets: string[]; authority: string };
  /** While true, nothing is answered, as if the client's network had gone. */
  offline: boolean;
  close: () => void;
}

interface WebObserver {
  onHandshake?: (host: string) => void;
  onRequest?: (request: IncomingMessage, response: ServerResponse) => void;
}

const NOT_FOUND: Page = { status: 404, headers: { 'Content-Type': 'text/plain' }, body: 'Not found\n' };
const KEPT_CONTEXTS = 512;

/** Real DNS and real TLS on loopback, answering for whatever hosts `siteAt` knows. */
export async function startSimulatedWeb(
  siteAt: SiteDirectory,
  observer: WebObserver = {},
): Promise<SimulatedWeb> {
  const trusted = new Authority('Simulated Web Root');
  const contextFor = certificateSource(trusted);
  const sockets = new Set<Socket>();

  function respond(request: IncomingMessage, response: ServerResponse): void {
    observer.onRequest?.(request, response);
    if (web.offline) return;
    const site = siteAt(request.headers.host ?? '');
    response.once('finish', () => closeWhenIdle(request.socket, site?.idleMs));
    const reply = site?.reply?.(request.url ?? '/') ?? NOT_FOUND;
    if (typeof reply === 'function') return reply(response, request);
    after((site?.replyMs ?? 0) + (reply.delayMs ?? 0), () => {
      response.statusCode = reply.status;
      for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value ?? '');
      response.end(reply.body);
    });
  }

  const SNICallback: TlsOptions['SNICallback'] = (host, done) => {
    const site = siteAt(host) ?? {};
    if (web.offline || site.tls === 'hang') return;
    observer.onHandshake?.(host);
    after(site.handshakeMs, () => done(null, contextFor(host, site)));
  };

  const server = createServer({ keepAliveTimeout: 0, SNICallback }, respond);
  server.on('connection', (socket: Socket) =>
    sockets.add(socket.once('close', () => sockets.delete(socket))),
  );
  await once(server.listen({ host: SITE_ADDRESS, port: 0, backlog: 2048 }), 'listening');
  const dns = await startDnsServer(siteAt, () => web.offline);

  const web: SimulatedWeb = {
    address: {
      dnsServer: `${SITE_ADDRESS}:${dns.address().port}`,
      httpsPort: (server.address() as AddressInfo).port,
      allowNets: [PERMITTED_NETWORK],
      authority: trusted.certificate,
    },
    offline: false,
    close: () => {
      dns.close();
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return web;
}

function closeWhenIdle(socket: Socket, idleMs: number | undefined): void {
  if (idleMs === undefined) return;
  const { bytesRead } = socket;
  // A request that has arrived by then is read first, and served.
  const timer = setTimeout(
    () => setImmediate(() => socket.bytesRead === bytesRead && socket.destroySoon()),
    idleMs,
  );
  socket.once('close', () => clearTimeout(timer));
}

function certificateSource(root: Authority): (host: string, site: Site) => SecureContext {
  const trusted = new Authority('Simulated Web Issuer', new Authority('Simulated Web Intermediate', root));
  const unknown = new Authority('Missing Intermediate');
  const contexts = new Map<string, SecureContext>();
  return (host, { tls, certificateHosts = [host] }) => {
    const hosts = tls === 'wrong-name' ? ['default.shared-hosting.demo'] : certificateHosts;
    const issuer = tls === 'broken-chain' ? unknown : trusted;
    const key = `${tls} ${hosts[0]}`;
    const context =
      contexts.get(key) ??
      createSecureContext({ key: issuer.siteKey, cert: issuer.issue(hosts, tls === 'expired' ? -3 : 60) });
    if (contexts.size >= KEPT_CONTEXTS) contexts.clear();
    contexts.set(key, context);
    return context;
  };
}

const RESPONSE_CODES = { servfail: 2, nxdomain: 3, refused: 5 };

async function startDnsServer(siteAt: SiteDirectory, isOffline: () => boolean): Promise<UdpSocket> {
  const socket = createSocket({ type: 'udp4', recvBufferSize: 4 * 1024 * 1024 });
  let open = true;
  socket.on('close', () => (open = false));
  socket.on('message', (query, sender) => {
    const { id, questions: [question] = [] } = packet.decode(query);
    if (!question || isOffline()) return;
    const site = siteAt(question.name.toLowerCase());
    const dns = site ? (site.dns ?? [SITE_ADDRESS]) : 'nxdomain';
    if (dns === 'silent') return;
    const answers = (typeof dns === 'string' ? [] : dns)
      .map((data): Answer => ({ type: isIPv6(data) ? 'AAAA' : 'A', name: question.name, ttl: 300, data }))
      .filter(({ type }) => type === question.type);
    const flags =
      packet.RECURSION_DESIRED |
      packet.RECURSION_AVAILABLE |
      (typeof dns === 'string' ? RESPONSE_CODES[dns] : 0);
    const reply = packet.encode({ type: 'response', id, flags, questions: [question], answers });
    after(site?.dnsMs, () => open && socket.send(reply, sender.port, sender.address));
  });
  await once(socket.bind(0, SITE_ADDRESS), 'listening');
  return socket;
}
