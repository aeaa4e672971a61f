import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import packet, { type Answer } from 'dns-packet';
import { SITE_ADDRESS, after, type SiteDirectory } from './site';

const RESPONSE_CODES = { servfail: 2, nxdomain: 3, refused: 5 };

export async function startDnsServer(siteAt: SiteDirectory, isOffline: () => boolean): Promise<Socket> {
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
