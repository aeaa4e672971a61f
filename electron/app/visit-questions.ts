import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { notFound } from '../../shared/basics/errors';
import type { OpenQuestion, Question } from '../../shared/visits/visits';

/** The questions that wait for an answer in this process's console: of its own visits, and of `canvass browser`. */
export class VisitQuestions {
  private readonly open = new Map<number, OpenQuestion & { settle: (approved: boolean | null) => void }>();
  private readonly followed = new Set<string>();
  private readonly closing = new AbortController();
  private lastId = 0;

  constructor(private readonly browsersFolder: string) {}

  ask(visitId: number, question: Question, withdrawn: AbortSignal): Promise<boolean | null> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      const withdraw = (): void => settle(null);
      const settle = (approved: boolean | null): void => {
        withdrawn.removeEventListener('abort', withdraw);
        this.open.delete(id);
        resolve(approved);
      };
      withdrawn.addEventListener('abort', withdraw);
      this.open.set(id, { visitId, question: { ...question, id }, settle });
    });
  }

  all(): OpenQuestion[] {
    return [...this.open.values()].map(({ visitId, question }) => ({ visitId, question }));
  }

  /** The question's number keeps a late click from answering the next one. */
  answer(questionId: number, approved: boolean): void {
    const asked = this.open.get(questionId);
    if (!asked) throw notFound('That question is no longer open.');
    asked.settle(approved);
  }

  addressFileOf(visitId: number): string {
    return join(this.browsersFolder, String(visitId));
  }

  /** A console calls this regularly, to be there for each `canvass browser` on its data folder. */
  followBrowsers(): void {
    const names = existsSync(this.browsersFolder) ? readdirSync(this.browsersFolder) : [];
    for (const name of names.filter((each) => /^\d+$/.test(each) && !this.followed.has(each))) {
      const visitId = Number(name);
      this.followed.add(name);
      import('../etiquette/question-relay')
        .then(({ answerQuestionsOf }) =>
          answerQuestionsOf(
            this.addressFileOf(visitId),
            (question, withdrawn) => this.ask(visitId, question, withdrawn),
            this.closing.signal,
          ),
        )
        // The file was still being written, or has gone. The next call will tell.
        .catch(() => undefined)
        .finally(() => this.followed.delete(name));
    }
  }

  close(): void {
    this.closing.abort();
  }
}
