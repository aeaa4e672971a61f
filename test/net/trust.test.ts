import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Authority } from '../../electron/net/tls/authority';
import { startCli } from '../support/cli';
import { byOutcome, cardSite, openWorld } from '../support/world';

test('--ca adds to NODE_EXTRA_CA_CERTS, and the crawl records both', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const unrelated = world.file('other.pem', new Authority('Other').certificate);
  const { stdout } = await startCli(
    world.dataDir,
    ['crawl', world.listFile(['a.demo']), '--ca', unrelated, '--json'],
    { wrapper: ['env', `NODE_EXTRA_CA_CERTS=${world.settings.caFile}`] },
  ).done;
  const crawl = JSON.parse(stdout);
  expect(byOutcome(crawl)).toEqual({ 'card-v1': 1 });
  expect(crawl.runs[0].conditions.trust.extra).toMatchObject([
    { source: 'NODE_EXTRA_CA_CERTS', certificates: 1 },
    { source: '--ca', certificates: 1 },
  ]);
});

test("an authority that one job was given is not the next one's", async () => {
  const world = await openWorld(onTestFinished, { 'a.demo': cardSite() });
  const { outcome, trace } = await world.probe('a.demo');
  expect([outcome, trace.entries[0].tls.chain.length]).toEqual(['card-v1', 4]);
  world.setNetwork({ caFile: null });
  expect(await world.probe('a.demo')).toMatchObject({ outcome: 'network-error', detail: 'tls' });
});

test('a 1,024-bit RSA key is accepted on every runtime', async () => {
  const world = await openWorld(onTestFinished, { 'a.demo': {} });
  const [key, cert] = [world.file('key.pem', ''), world.file('cert.pem', '')];
  const request = 'req -x509 -newkey rsa:1024 -nodes -subj /CN=a.demo -addext subjectAltName=DNS:a.demo';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const options = { key: readFileSync(key), cert: readFileSync(cert), ciphers: 'DEFAULT:@SECLEVEL=0' };
  const server = createServer(options, (_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  world.setNetwork({ caFile: cert, httpsPort: server.address().port });
  expect(await world.probe('a.demo')).toMatchObject({ outcome: 'http-error', detail: '404' });
});

test('a server without secure renegotiation is not refused for that', async () => {
  // A TLS 1.2 greeting with no extensions. Node cannot serve more, so the handshake then breaks off.
  const greeting = Buffer.from(`160303002a020000260303${'01'.repeat(32)}00c02b00`, 'hex');
  const server = createTcpServer((socket) =>
    socket.on('error', () => {}).once('data', () => socket.end(greeting)),
  );
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const world = await openWorld(onTestFinished, { 'a.demo': {} });
  world.setNetwork({ httpsPort: server.address().port });
  expect((await world.probe('a.demo')).trace.entries[0].failure.code).toBe('ECONNRESET');
});
