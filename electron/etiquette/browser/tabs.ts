import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import { DevToolsSession } from './devtools';

/** What a frame shows. A script can rewrite the address, but not this. */
export interface Shown<Source> {
  url: string;
  /** Whether it is the browser's own page about an error. */
  isErrorPage: boolean;
  source: Source | undefined;
}

export interface Tab<Source> {
  /** Also the ID of its main frame. */
  id: string;
  session: DevToolsSession;
  isLoading: boolean;
  /** By frame. */
  shown: Map<string, Shown<Source>>;
  /** Of its frames that run in processes of their own. */
  frameSessions: Map<string, DevToolsSession>;
}

interface TabsOptions<Source> {
  userAgent: string;
  /** Where the document at a URL came from. It is asked as soon as a frame shows it. */
  sourceOf: (url: string) => Source | undefined;
}

const watchFor = (type: string): Protocol.Target.SetAutoAttachRequest => ({
  autoAttach: true,
  waitForDebuggerOnStart: true,
  flatten: true,
  filter: [{ type }],
});

/** Follows every tab and frame of the browser, whoever opened it. */
export class Tabs<Source> extends EventEmitter<{
  navigated: [Tab<Source>, Shown<Source>];
  loaded: [Tab<Source>];
  dialog: [DevToolsSession];
}> {
  readonly open = new Map<string, Tab<Source>>();

  constructor(
    private readonly browser: DevToolsSession,
    private readonly options: TabsOptions<Source>,
  ) {
    super();
  }

  async watch(): Promise<void> {
    this.browser.on('Target.attachedToTarget', ({ sessionId, targetInfo: { type, targetId: id } }) => {
      if (type !== 'page') return;
      const session = new DevToolsSession(this.browser.pipe, sessionId);
      const tab = { id, session, isLoading: false, shown: new Map(), frameSessions: new Map() };
      this.open.set(id, tab);
      session.on('Page.frameStartedLoading', ({ frameId }) => (tab.isLoading ||= frameId === id));
      session.on('Page.frameStoppedLoading', ({ frameId }) => (tab.isLoading &&= frameId !== id));
      session.on('Page.loadEventFired', () => this.emit('loaded', tab));
      this.prepare(tab, session);
    });
    this.browser.on('Target.detachedFromTarget', ({ targetId = '' }) => this.open.delete(targetId));
    await this.browser.send('Target.setAutoAttach', watchFor('page'));
  }

  async create(browserContextId?: string): Promise<Tab<Source>> {
    const { targetId } = await this.browser.send('Target.createTarget', {
      url: 'about:blank',
      browserContextId,
    });
    const tab = this.open.get(targetId);
    if (!tab) throw new Error('The browser closed its new tab.');
    return tab;
  }

  private prepare(tab: Tab<Source>, session: DevToolsSession): void {
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const frameSession = new DevToolsSession(session.pipe, sessionId);
      tab.frameSessions.set(targetInfo.targetId, frameSession);
      this.prepare(tab, frameSession);
    });
    session.on('Page.frameNavigated', ({ frame }) => {
      const url = frame.unreachableUrl ?? frame.url;
      const shown = {
        url,
        isErrorPage: frame.unreachableUrl !== undefined,
        source: this.options.sourceOf(url),
      };
      tab.shown.set(frame.id, shown);
      if (frame.id === tab.id) this.emit('navigated', tab, shown);
    });
    session.on('Page.javascriptDialogOpening', () => this.emit('dialog', session));
    session.tell('Page.enable');
    // Bot detection reads the user agent in the page, and must find what the publisher's server does.
    session.tell('Page.addScriptToEvaluateOnNewDocument', {
      source: `Object.defineProperty(Navigator.prototype, 'userAgent', { get: () => ${JSON.stringify(this.options.userAgent)} })`,
      runImmediately: true,
    });
    // A page that a service worker supplied would come with none of the site's headers.
    session.tell('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
    session.tell('Network.setBypassServiceWorker', { bypass: true });
    session.tell('Target.setAutoAttach', watchFor('iframe'));
    session.tell('Runtime.runIfWaitingForDebugger');
  }
}
