import { hash } from 'node:crypto';
import { getOrInsert } from '../../shared/basics/collections';
import type { Confirmation, Question } from '../../shared/visits/visits';
import type { AgentIdentity } from './agent-identity';
import type { VisitLedger } from './visit-ledger';

export type Ask = (question: Question) => boolean | Promise<boolean>;

/** A template is a method and a URL. A `*` at its end stands for the rest of a path or a query. */
export const TEMPLATE = /^[A-Z]+ https:\/\/[^/*\s]+\/[^*\s]*\*?$/;

function fits(template: string, method: string, url: string): boolean {
  const request = `${method} ${url}`;
  return template.endsWith('*') ? request.startsWith(template.slice(0, -1)) : request === template;
}

/** Puts the governor's questions to a person, one at a time, and signs what they say. */
export class Consent {
  private queue: Promise<unknown> = Promise.resolve();
  /** An answer on a budget or a scope holds for every request that waits on it. */
  private readonly standing = new Map<string, Promise<Confirmation>>();

  constructor(
    private readonly ledger: VisitLedger,
    private readonly identity: AgentIdentity,
    private readonly options: { user: string; ask?: Ask; templates: readonly string[] },
  ) {}

  obtain(question: Question, body: Buffer): Promise<Confirmation> {
    if (question.kind === 'action') return this.put(question, body);
    const key = question.kind === 'scope' ? question.scope : `${question.origin} ${question.sent}`;
    return getOrInsert(this.standing, key, () => this.put(question, body));
  }

  private async put(question: Question, body: Buffer): Promise<Confirmation> {
    const { user, ask, templates } = this.options;
    const isTemplated =
      question.kind === 'action' &&
      templates.some((template) => fits(template, question.method, question.url));
    const approved = isTemplated || (ask !== undefined && (await this.inTurn(() => ask(question))));
    if (approved && question.kind === 'scope') this.ledger.scopes.add(question.scope);
    if (approved && question.kind === 'budget')
      this.ledger.account(question.origin).consented = question.expected;
    const by = isTemplated ? 'template' : ask ? user : 'nobody';
    const record = {
      question,
      approved,
      by,
      timestamp: new Date().toISOString(),
      bodySha256: hash('sha256', body),
      keyId: this.identity.keyId,
    };
    return { ...record, signature: this.identity.sign(JSON.stringify(record)).signature };
  }

  /** A callback that throws has not approved. */
  private inTurn(ask: () => boolean | Promise<boolean>): Promise<boolean> {
    const answer = this.queue.then(ask).then(
      (said) => said === true,
      () => false,
    );
    this.queue = answer;
    return answer;
  }
}
