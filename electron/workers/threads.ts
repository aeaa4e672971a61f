import { Worker, parentPort, type MessagePort } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { Problem, codeOf, unavailable, type ProblemKind } from '../../shared/basics/errors';
import { builtFile } from '../base/package-info';

/** The other side's functions, each of which now gives a promise. */
export type Remote<Functions extends object> = BirpcReturn<Functions, object>;

export interface Thread<Functions extends object> {
  call: Remote<Functions>;
  /** Ends it at once, and fails the calls that are open. Resolves when its memory is free. */
  stop: (reason?: Error) => Promise<void>;
}

interface Thrown {
  error: Error;
  kind: ProblemKind | null;
  code: string;
  path?: string;
}

function connect<Functions extends object>(port: Worker | MessagePort, own: object): Remote<Functions> {
  let openCalls = 0;
  return createBirpc<Functions, object>(own, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    timeout: -1,
    // An idle thread does not keep the process alive.
    onRequest: async (_request, send) => {
      if (!(port instanceof Worker)) return void (await send());
      if (openCalls++ === 0) port.ref();
      await send().finally(() => --openCalls === 0 && port.unref());
    },
    // Cloning an error keeps only its message and its stack.
    serialize: ({ e: error, ...message }: { e?: NodeJS.ErrnoException }) => ({
      ...message,
      e: error && {
        error,
        kind: error instanceof Problem ? error.kind : null,
        code: codeOf(error),
        path: error.path,
      },
    }),
    deserialize: ({ e: thrown, ...message }: { e?: Thrown }) => ({
      ...message,
      e:
        thrown &&
        (thrown.kind
          ? new Problem(thrown.kind, thrown.error.message)
          : Object.assign(thrown.error, { code: thrown.code, path: thrown.path })),
    }),
  });
}

/** Starts the built `<name>-worker.ts`, which may call `callbacks`. */
export function startThread<Functions extends object>(
  name: string,
  { callbacks = {}, youngGenerationMb = 12 }: { callbacks?: object; youngGenerationMb?: number } = {},
): Thread<Functions> {
  const worker = new Worker(builtFile(`${name}-worker.cjs`), {
    resourceLimits: { maxYoungGenerationSizeMb: youngGenerationMb },
  });
  const call = connect<Functions>(worker, callbacks);
  worker.on('error', (error: Error) => call.$close(error));
  worker.on('exit', () => call.$close(new Error(`The ${name} thread has ended.`)));
  return {
    call,
    stop: async (reason) => {
      if (reason) call.$close(reason);
      const ended = worker.terminate();
      // Failing a call lets go of the thread, and the process must not end before it has.
      setImmediate(() => worker.ref());
      await ended;
    },
  };
}

/**
 * Gives a way to do jobs that would block, each on a thread to itself. Aborting `signal` ends the thread early.
 * Starting one costs more than most jobs, so one that has finished can wait `spareMs` for another job.
 */
export function jobsOf<Functions extends object>(
  name: string,
  { spareMs = 0, youngGenerationMb }: { spareMs?: number; youngGenerationMb?: number } = {},
): <Result>(job: (call: Remote<Functions>) => Promise<Result>, signal?: AbortSignal) => Promise<Result> {
  let spare: { thread: Thread<Functions>; expiry: NodeJS.Timeout } | null = null;

  function takeSpare(): Thread<Functions> | undefined {
    const thread = spare?.thread;
    clearTimeout(spare?.expiry);
    spare = null;
    return thread?.call.$closed ? undefined : thread;
  }

  return async (job, signal) => {
    const cancelled = unavailable('That was cancelled.');
    if (signal?.aborted) throw cancelled;
    const thread = takeSpare() ?? startThread<Functions>(name, { youngGenerationMb });
    const cancel = (): void => void thread.stop(cancelled);
    signal?.addEventListener('abort', cancel);
    try {
      return await job(thread.call);
    } finally {
      signal?.removeEventListener('abort', cancel);
      if (spareMs === 0 || spare || thread.call.$closed) await thread.stop();
      else spare = { thread, expiry: setTimeout(() => void takeSpare()?.stop(), spareMs).unref() };
    }
  };
}

/** The worker's end. Gives the callbacks that its starter offers. */
export function serve<Callbacks extends object>(functions: object): Remote<Callbacks> {
  return connect<Callbacks>(parentPort as MessagePort, functions);
}
