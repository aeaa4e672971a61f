import { RPCHandler } from '@orpc/server/message-port';
import { PORT_CHANNEL } from '../../shared/api/console';
import { consoleFile } from '../api/console-files';
import type { Host } from '../api/host';
import { handlerOptions, router } from '../api/router';
import { CONSOLE_URL, SCHEME, type Electron } from './electron';

/** Serves the console's files, and answers its calls. The window uses the default session, which `protocol` belongs to. */
export function serveConsole({ protocol, ipcMain, session }: Electron, host: Host): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const { body, ...head } = await consoleFile(url.startsWith(CONSOLE_URL) ? new URL(url).pathname : '');
    return new Response(body, head);
  });
  const isGranted = (permission: string): boolean => permission === 'clipboard-sanitized-write';
  session.defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(isGranted(permission)),
  );
  session.defaultSession.setPermissionCheckHandler((_contents, permission) => isGranted(permission));

  const handler = new RPCHandler(router, handlerOptions);
  ipcMain.on(PORT_CHANNEL, ({ senderFrame, ports: [port] }) => {
    if (!port) return;
    if (senderFrame?.parent !== null || !senderFrame.url.startsWith(CONSOLE_URL)) return port.close();
    handler.upgrade(port, { context: { host } });
    port.start();
  });
}
