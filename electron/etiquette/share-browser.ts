import type { WebSocket } from 'ws';
import { isObject, objectIn, parseJson } from '../../shared/basics/json';
import type { PageCapture, VisitLog } from '../../shared/visits/visits';
import type { BrowserProxy } from './browser/browser-proxy';
import type { DevToolsSession, Message } from './browser/devtools';
import { openPrivateSocket } from './browser/private-socket';
import { capturePage } from './capture';
import type { OpenVisit } from './open-visit';

export interface SharedBrowser {
  id: number;
  cdpUrl: string;
  /** Resolves with the sealed log once the browser has gone, whoever closed it. */
  done: Promise<VisitLog>;
  /** Why it refuses every request from now on, if it does. */
  haltedBecause: () => string | null;
  close: () => void;
}

const NO_SESSION = { code: -32001, message: 'Session with given id not found.' };

/** Offers the visit's browser to DevTools clients, as its own debugging port would, but only at a secret address. */
export async function shareBrowser(visit: OpenVisit): Promise<SharedBrowser> {
  const { id, browser, governor } = visit;
  const gateway = await openPrivateSocket('/devtools/browser', (client) => serve(client, visit));
  const done = browser.exited.then(() => {
    gateway.close();
    return visit.end();
  });
  return {
    id,
    cdpUrl: gateway.url,
    done,
    haltedBecause: () => (visit.isEnding() ? null : governor.haltedBecause),
    close: () => void visit.end().catch(() => undefined),
  };
}

/** Makes the browser as clients expect to find one. `onPage` is given each page that stays for long enough to be read. */
export async function prepareForAnyAgent(
  { tabs }: OpenVisit,
  onPage?: (page: PageCapture) => void,
): Promise<void> {
  await tabs.create();
  if (!onPage) return;
  tabs.on('loaded', (tab) => {
    if (tab.shown.get(tab.id)?.source?.kind === 'answered')
      capturePage(tab, 'keeping').then(onPage, () => undefined);
  });
}

function serve(client: WebSocket, { browser, proxy }: OpenVisit): void {
  const attached = browser.session.send('Target.attachToBrowserTarget');
  const relaying = attached
    .then(({ sessionId }) => relayFor(client, browser.session, sessionId))
    .catch(() => void client.close());
  client.on('message', (data: Buffer) => {
    const command = parseJson(data.toString());
    if (!isObject(command)) return client.close(1007, 'A DevTools command is a JSON object.');
    const params = { ...(command as Message).params, ...imposedOn(command, proxy) };
    void relaying.then((relay) => relay?.({ ...command, params }));
  });
  // What the client made to last only as long as itself goes with its session.
  client.on('close', () => {
    attached
      .then(({ sessionId }) => browser.session.tell('Target.detachFromTarget', { sessionId }))
      .catch(() => undefined);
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
