import type { WebSocket } from 'ws';
import { isObject, objectIn, parseJson } from '../../../shared/basics/json';
import type { BrowserProxy } from './browser-proxy';
import type { DevToolsSession, Message } from './devtools';
import { openPrivateSocket, type PrivateSocket } from './private-socket';

const NO_SESSION = { code: -32001, message: 'Session with given id not found.' };

/** Offers the browser to DevTools clients, as its own debugging port would, but only at a secret address. */
export function openGateway(browser: DevToolsSession, proxy: BrowserProxy): Promise<PrivateSocket> {
  return openPrivateSocket('/devtools/browser', (client) => {
    const attached = browser.send('Target.attachToBrowserTarget');
    const relaying = attached.then(({ sessionId }) => relayFor(client, browser, sessionId));
    relaying.catch(() => client.close());
    client.on('message', (data: Buffer) => {
      const command = parseJson(data.toString());
      if (!isObject(command)) return client.close(1007, 'A DevTools command is a JSON object.');
      const { params } = command as Message;
      void relaying.then(
        (relay) => relay({ ...command, params: { ...params, ...imposedOn(command, proxy) } }),
        () => undefined,
      );
    });
    // What the client made to last only as long as itself goes with its session.
    client.on('close', () => {
      attached.then(
        ({ sessionId }) => browser.tell('Target.detachFromTarget', { sessionId }),
        () => undefined,
      );
    });
  });
}

/** The parameters that a client cannot choose: another way out, or another identity. */
function imposedOn({ method, params }: Message, proxy: BrowserProxy): object {
  switch (method) {
    case 'Target.createBrowserContext':
      return proxy.forContext;
    case 'Emulation.setUserAgentOverride':
    case 'Network.setUserAgentOverride':
      // An empty user agent is no override. Any other would also replace or strip the client hints.
      return { userAgent: '', userAgentMetadata: undefined };
    case 'Network.setExtraHTTPHeaders': {
      const headers = Object.entries(objectIn(params?.headers));
      return { headers: Object.fromEntries(headers.filter(([name]) => !/^sec-/i.test(name))) };
    }
    default:
      return {};
  }
}

/** Each client has a browser session to itself, which it sees as the connection's own. Gives the way to send its commands. */
function relayFor(client: WebSocket, { pipe }: DevToolsSession, root: string): (command: Message) => void {
  const pass = (message: Message): void =>
    client.send(JSON.stringify(message.sessionId === root ? { ...message, sessionId: undefined } : message));

  function onEvent(event: Message): void {
    if (event.method === 'Target.attachedToTarget')
      pipe.listeners.set(String(event.params?.sessionId), onEvent);
    pass(event);
  }
  pipe.listeners.set(root, onEvent);

  return ({ id, sessionId, method, params }) => {
    const own = sessionId || root;
    if (pipe.listeners.get(own) !== onEvent) return pass({ id, error: NO_SESSION });
    pipe.post({ sessionId: own, method, params }, (reply) => pass({ ...reply, id, sessionId: own }));
  };
}
