import { Worker, parentPort, workerData } from 'node:worker_threads';
import { Problem, type ProblemKind } from '../shared/errors';
import { builtFile } from './package-info';

type Reply<Output> = { output: Output } | { problem: { kind: ProblemKind; message: string } };

/** Runs work that would block the event loop on a thread of its own. `file` is a built worker entry. */
export function runWorker<Input, Output>(file: string, input: Input): Promise<Output> {
  return new Promise((resolve, reject) => {
    const worker = new Worker(builtFile(file), {
      workerData: input,
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    });
    let reply: Reply<Output> | undefined;
    worker.once('message', (message: Reply<Output>) => (reply = message));
    worker.once('error', reject);
    // Waiting for the exit means that the thread's memory is free before the caller goes on.
    worker.once('exit', () => {
      if (reply && 'output' in reply) resolve(reply.output);
      else
        reject(
          reply
            ? new Problem(reply.problem.kind, reply.problem.message)
            : new Error(`${file} ended without a result.`),
        );
    });
  });
}

/** The worker's end of `runWorker`. */
export async function serveWorker<Input, Output>(
  work: (input: Input) => Output | Promise<Output>,
): Promise<void> {
  const reply = (message: Reply<Output>): void => parentPort?.postMessage(message);
  try {
    reply({ output: await work(workerData as Input) });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    reply({ problem: { kind: error.kind, message: error.message } });
  }
}
