import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping';

type Commands = ProtocolMapping.Commands;

/** A command, its reply or an event. Without a session, it is the browser's own. */
export interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: Record<string, unknown>;
  result?: unknown;
  error?: { code: number; message: string };
}

const CLOSED = { code: -32001, message: 'The browser or its tab has closed.' };

/** The DevTools protocol over the browser's private pipes. Unlike a debugging port, no other program can use them. */
export class DevToolsPipe {
  /** Who receives the events of each session. The browser's own has the empty ID. */
  readonly listeners = new Map<string, (event: Message) => void>();
  private readonly awaited = new Map<number, { sessionId?: string; onReply: (reply: Message) => void }>();
  private lastId = 0;
  private isClosed = false;

  constructor(
    private readonly toBrowser: Writable,
    fromBrowser: Readable,
  ) {
    let unfinished = '';
    fromBrowser.setEncoding('utf8').on('data', (text: string) => {
      const parts = text.split('\0');
      parts[0] = unfinished + parts[0];
      unfinished = parts.pop() ?? '';
      for (const part of parts) this.received(JSON.parse(part) as Message);
    });
    fromBrowser.on('close', () => {
      this.isClosed = true;
      this.failAwaited(() => true);
    });
    // Either means that the browser has gone, which `close` reports.
    for (const stream of [toBrowser, fromBrowser]) stream.on('error', () => fromBrowser.destroy());
  }

  /** A callback keeps the reply in its place among the events, which a promise would not. */
  post({ sessionId, method, params }: Message, onReply: (reply: Message) => void): void {
    if (this.isClosed) return onReply({ error: CLOSED });
    const id = ++this.lastId;
    this.awaited.set(id, { sessionId, onReply });
    this.toBrowser.write(`${JSON.stringify({ id, sessionId, method, params })}\0`);
  }

  private received(message: Message): void {
    if (message.id !== undefined) {
      const command = this.awaited.get(message.id);
      this.awaited.delete(message.id);
      return command?.onReply(message);
    }
    this.listeners.get(message.sessionId ?? '')?.(message);
    if (message.method !== 'Target.detachedFromTarget') return;
    const ended = String(message.params?.sessionId);
    this.listeners.delete(ended);
    this.failAwaited((sessionId) => sessionId === ended);
  }

  private failAwaited(hasEnded: (sessionId?: string) => boolean): void {
    for (const [id, { sessionId }] of this.awaited)
      if (hasEnded(sessionId)) this.received({ id, error: CLOSED });
  }
}

/** Typed commands and events, for the browser itself or for one of its tabs or frames. */
export class DevToolsSession extends EventEmitter<ProtocolMapping.Events> {
  constructor(
    readonly pipe: DevToolsPipe,
    private readonly id?: string,
  ) {
    super();
    pipe.listeners.set(id ?? '', ({ method = '', params }) => (this as EventEmitter).emit(method, params));
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    return new Promise((resolve, reject) =>
      this.pipe.post(
        { sessionId: this.id, method, params: params as Message['params'] },
        ({ result, error }) =>
          error ? reject(new Error(error.message)) : resolve(result as Commands[Method]['returnType']),
      ),
    );
  }

  /** For a command that fails only if its tab has closed, when it no longer matters. */
  tell<Method extends keyof Commands>(method: Method, ...params: Commands[Method]['paramsType']): void {
    this.send(method, ...params).catch(() => undefined);
  }
}
