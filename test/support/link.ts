import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { SITE_ADDRESS } from '../../electron/demo/site';

/**
 * A TCP relay between Canvass and a server on loopback, to stand for the operator's network. A test replaces
 * `accept` to interfere with new connections, and `inbound` or `outbound` to hold back what they carry.
 */
export async function openLink(onDone, serverPort, roundTripMs = 0) {
  const travel = (_bytes, deliver) => (roundTripMs ? setTimeout(deliver, roundTripMs / 2) : deliver());
  const link = {
    port: 0,
    open: new Set(),
    inbound: travel,
    outbound: travel,
    accept: (client) => link.pass(client),
    pass(client, port = serverPort) {
      const server = connect({ host: SITE_ADDRESS, port, allowHalfOpen: true, noDelay: true });
      for (const [from, to, way] of [
        [client, server, 'outbound'],
        [server, client, 'inbound'],
      ]) {
        from.on('data', (bytes) => link[way](bytes, () => to.writable && to.write(bytes), to));
        from.on('end', () => link[way]([], () => to.end(), to));
        from.on('error', () => link[way]([], () => to.destroy(), to));
      }
    },
  };
  const relay = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const forget = () => link.open.delete(client);
    link.open.add(client.on('error', forget).on('end', forget).on('close', forget));
    link.accept(client.resume());
  });
  await once(relay.listen({ host: SITE_ADDRESS, port: 0, backlog: 2048 }), 'listening');
  link.port = relay.address().port;
  onDone(() => {
    relay.close();
    for (const client of link.open) client.destroy();
  });
  return link;
}

/** Puts a link in front of a world's web, for this process and for commands. */
export async function linkWorld(onDone, world, roundTripMs = 0) {
  const link = await openLink(onDone, world.settings.httpsPort, roundTripMs);
  world.setNetwork({ httpsPort: link.port });
  return link;
}
