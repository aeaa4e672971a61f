import { spawnSync } from 'node:child_process';
import { createInterface, type Interface } from 'node:readline';
import { describeQuestion } from '../../shared/visits/visit-text';
import type { Question } from '../../shared/visits/visits';
import { note, plainLines } from './terminal';

let typed: Interface | undefined;

/** A job that reads the terminal from the background is stopped. Without `ps`, as on Windows, it is taken to be in front. */
function isInBackground(): boolean {
  const { status, stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)], {
    encoding: 'utf8',
  });
  return status === 0 && !stdout.includes('+');
}

/** Null if the terminal cannot answer, or the question is withdrawn. */
export async function askAtTerminal(question: Question, withdrawn: AbortSignal): Promise<boolean | null> {
  if (process.stdin.readableEnded || isInBackground()) return null;
  // Left in its usual mode, the terminal still turns Ctrl-C into a signal.
  const lines = (typed ??= createInterface({ input: process.stdin, terminal: false }));
  lines.resume();
  const body = question.kind === 'action' ? `\n${question.body}` : '';
  process.stderr.write(`${plainLines(describeQuestion(question) + body)}\n[y/N] `);
  return new Promise((resolve) => {
    function settle(answer: boolean | null): void {
      lines.off('line', onLine).off('close', onGone);
      withdrawn.removeEventListener('abort', onGone);
      resolve(answer);
    }
    function onLine(line: string): void {
      lines.pause();
      settle(/^y(es)?$/i.test(line.trim()));
    }
    // Reading goes on, so that a late answer is dropped, and not taken for the next question's.
    function onGone(): void {
      note('\nThat question is no longer open here.');
      settle(null);
    }
    lines.on('line', onLine).on('close', onGone);
    withdrawn.addEventListener('abort', onGone);
  });
}
