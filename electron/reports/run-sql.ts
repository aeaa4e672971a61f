import { fork } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { Problem } from '../../shared/basics/errors';
import type { SqlAnswer } from '../../shared/reports/reports';
import { builtFile } from '../base/package-info';
import type { SqlJob, SqlReply } from './sql-worker';

/** A reader keeps the write-ahead log from being emptied, so none may run without a limit. */
const DEADLINE_MS = 60_000;

/** Runs one read-only statement in a process of its own, at low priority. Aborting `signal` kills it. */
export function runSql(job: SqlJob, signal?: AbortSignal): Promise<SqlAnswer> {
  return new Promise((resolve, reject) => {
    const child = fork(builtFile('sql-worker.cjs'), {
      signal,
      timeout: DEADLINE_MS,
      killSignal: 'SIGKILL',
      execArgv: [],
      serialization: 'advanced',
      stdio: 'ignore',
    });
    child.once('spawn', () => {
      if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
      child.send(job);
    });
    child.once('message', (reply: SqlReply) => {
      child.kill('SIGKILL');
      if ('error' in reply) reject(new Problem('bad-input', reply.error));
      else resolve(reply);
    });
    child.on('error', (error) =>
      reject(signal?.aborted ? new Problem('unavailable', 'The query was cancelled.') : error),
    );
    child.once('exit', () =>
      reject(
        new Problem(
          'unavailable',
          `The query was stopped: it ran for over ${DEADLINE_MS / 1000} s, or ran out of memory.`,
        ),
      ),
    );
  });
}
