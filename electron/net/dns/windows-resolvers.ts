import { execFile } from 'node:child_process';
import { isIP } from 'node:net';
import { BroadcastChannel, isMainThread } from 'node:worker_threads';

const CHANNEL = 'windows-resolvers';
const PATIENCE_MS = 10_000;
const CONNECTED_SERVERS =
  'Get-NetIPInterface -ConnectionState Connected | Sort-Object InterfaceMetric | Get-DnsClientServerAddress | ForEach-Object ServerAddresses';

/** When c-ares cannot read Windows' settings, it reports its own default. */
export function isPlaceholder(servers: readonly string[]): boolean {
  return process.platform === 'win32' && servers.every((server) => server === '127.0.0.1');
}

/** The resolvers of the connected interfaces, or none if Windows does not say. */
export function askWindows(): Promise<string[]> {
  return isMainThread ? askPowerShell() : askMainThread();
}

function askPowerShell(): Promise<string[]> {
  const options = { timeout: PATIENCE_MS, windowsHide: true };
  return new Promise((resolve) =>
    execFile('powershell.exe', ['-NoProfile', '-Command', CONNECTED_SERVERS], options, (_error, output) =>
      // An interface without a resolver lists three obsolete addresses in fec0::/10.
      resolve([...new Set(output.split(/\s+/).filter((word) => isIP(word) && !/^fec0:/i.test(word)))]),
    ),
  );
}

/** Starting a process would stall the engine's thread. */
function askMainThread(): Promise<string[]> {
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage(null);
  return new Promise<string[]>((resolve) => {
    channel.onmessage = ({ data }) => {
      // Another thread's question is null.
      if (data) resolve(data as string[]);
    };
    AbortSignal.timeout(PATIENCE_MS).onabort = () => resolve([]);
  }).finally(() => channel.close());
}

if (isMainThread && process.platform === 'win32') {
  const channel = new BroadcastChannel(CHANNEL).unref();
  channel.onmessage = () => void askPowerShell().then((servers) => channel.postMessage(servers));
}
