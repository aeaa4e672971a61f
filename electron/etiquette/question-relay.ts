// Carries the questions of `canvass browser` to the consoles that are open on its data folder. They go over a socket,
// since a question can show a secret, which must not reach the disk. Only the socket's address is left in a file.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { WebSocket } from 'ws';
import { objectIn, parseJson } from '../../shared/basics/json';
import type { Question } from '../../shared/visits/visits';
import { deletePath } from '../base/files';
import { openPrivateSocket } from './browser/private-socket';
import type { Ask } from './consent';

/** A message without a question withdraws the last one. */
interface Asked {
  serial: number;
  question?: Question;
}

export interface QuestionRelay {
  /** Asks every console, and the terminal if there is one. The first answer counts. */
  ask: Ask;
  announce: (file: string) => void;
  close: () => void;
}

export async function openQuestionRelay(askAtTerminal?: Ask): Promise<QuestionRelay> {
  const consoles = new Set<WebSocket>();
  let asked: Asked = { serial: 0 };
  let settle: (answer: boolean | null) => void = () => undefined;
  let isAtTerminal = false;
  let addressFile: string | undefined;
  const giveUpIfAlone = (): unknown => consoles.size === 0 && !isAtTerminal && settle(null);

  function show(question?: Question): void {
    asked = { serial: asked.serial + 1, question };
    for (const each of consoles) each.send(JSON.stringify(asked));
  }

  const socket = await openPrivateSocket('/questions', (client) => {
    consoles.add(client);
    client.send(JSON.stringify(asked));
    client.on('message', (data: Buffer) => {
      const { serial, approved } = objectIn(parseJson(data.toString()));
      if (serial === asked.serial) settle(approved === true);
    });
    client.on('close', () => consoles.delete(client) && giveUpIfAlone());
  });

  return {
    ask: async (question, withdrawn) => {
      const answered = new AbortController();
      const over = AbortSignal.any([withdrawn, answered.signal]);
      const answer = new Promise<boolean | null>((resolve) => (settle = resolve));
      over.addEventListener('abort', () => settle(null));
      show(question);
      isAtTerminal = true;
      void Promise.resolve(askAtTerminal?.(question, over) ?? null)
        .catch(() => null)
        .then((said) => {
          if (over.aborted) return;
          isAtTerminal = false;
          return said === null ? giveUpIfAlone() : settle(said);
        });
      return answer.finally(() => {
        answered.abort();
        show();
      });
    },
    announce: (file) => {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync((addressFile = file), socket.url, { mode: 0o600 });
    },
    close: () => {
      if (addressFile) deletePath(addressFile);
      socket.close();
    },
  };
}

/** A console's end. Resolves when the browser has gone, or `stop` aborts. */
export function answerQuestionsOf(file: string, ask: Ask, stop: AbortSignal): Promise<void> {
  stop.throwIfAborted();
  const socket = new WebSocket(readFileSync(file, 'utf8'));
  const leave = (): void => socket.terminate();
  stop.addEventListener('abort', leave);
  let open = new AbortController();
  socket.on('message', (data: Buffer) => {
    const { serial, question } = objectIn(parseJson(data.toString())) as unknown as Asked;
    open.abort();
    open = new AbortController();
    if (!question) return;
    void Promise.resolve(ask(question, open.signal)).then(
      (approved) => approved !== null && socket.send(JSON.stringify({ serial, approved })),
    );
  });
  // Its process was killed, and left the file behind.
  socket.on('error', () => stop.aborted || deletePath(file));
  return new Promise((resolve) =>
    socket.on('close', () => {
      stop.removeEventListener('abort', leave);
      open.abort();
      resolve();
    }),
  );
}
