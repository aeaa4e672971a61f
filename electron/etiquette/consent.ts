import { once } from 'node:events';
import { getOrInsert } from '../../shared/basics/collections';
import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { headerValues } from '../../shared/probes/trace';
import type { Confirmation, Question, Scope } from '../../shared/visits/visits';
import type { AgentIdentity } from './agent-identity';
import { signWith } from './audit/audit-chain';
import { summariseBody } from './audit/body-summary';
import type { Governor } from './governor';
import type { Outgoing } from './upstream';

/** Null says that nobody was there to answer. `withdrawn` aborts when the answer no longer matters. */
export type Ask = (question: Question, withdrawn: AbortSignal) => boolean | null | Promise<boolean | null>;

/** A template is a method and a URL. A `*` at its end stands for the rest of a path or a query. */
const TEMPLATE = /^[A-Z]+ https:\/\/[^/*\s]+\/[^*\s]*\*?$/;

export function checkTemplates(templates: readonly string[], scopes: readonly Scope[]): void {
  const stray = templates.find((template) => !TEMPLATE.test(template));
  if (stray !== undefined)
    throw badInput(
      `The template ${quote(stray)} must be a method and a URL, such as "POST https://example.org/search*".`,
    );
  if (templates.length > 0 && !scopes.includes('act'))
    throw badInput('A template approves a change of state, so the visit needs the scope "act".');
}

function fits(template: string, method: string, url: string): boolean {
  const request = `${method} ${url}`;
  return template.endsWith('*') ? request.startsWith(template.slice(0, -1)) : request === template;
}

/** Puts the governor's questions to a person, one at a time, and signs what they say. */
export class Consent {
  isAsking = false;
  private queue: Promise<unknown> = Promise.resolve();
  /** An answer on a budget or a scope holds for every request that waits on it. */
  private readonly standing = new Map<string, Promise<Confirmation>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly governor: Governor,
    private readonly identity: AgentIdentity,
    private readonly options: { user: string; ask?: Ask; templates: readonly string[] },
  ) {}

  async obtain(question: Question, request: Outgoing, abandoned: AbortSignal): Promise<Confirmation> {
    const { signal: closed } = this.closing;
    if (question.kind === 'action') return this.put(question, request, AbortSignal.any([closed, abandoned]));
    const key = question.kind === 'scope' ? question.scope : `${question.origin} ${question.sent}`;
    const confirmation = await getOrInsert(this.standing, key, () => this.put(question, request, closed));
    // Someone may be there the next time.
    if (confirmation.by === 'nobody') this.standing.delete(key);
    return confirmation;
  }

  /** Withdraws the open question, and asks no more. */
  close(): void {
    this.closing.abort();
  }

  private async put(
    question: Question,
    { headers, body }: Outgoing,
    withdrawn: AbortSignal,
  ): Promise<Confirmation> {
    const { user, templates } = this.options;
    const withBodyFor = (reader: 'person' | 'log'): Question =>
      question.kind === 'action'
        ? { ...question, body: summariseBody(body, headerValues(headers, 'content-type')[0] ?? '', reader) }
        : question;
    const isTemplated =
      question.kind === 'action' &&
      templates.some((template) => fits(template, question.method, question.url));
    const answer = isTemplated || (await this.askInTurn(withBodyFor('person'), withdrawn));
    if (answer && question.kind === 'scope') this.governor.scopes.add(question.scope);
    if (answer && question.kind === 'budget')
      this.governor.account(question.origin).consented = question.expected;

    const { key, mask, digestOf } = this.identity;
    const timestamp = new Date().toISOString();
    const logged = withBodyFor('log');
    const record = {
      question: 'url' in logged ? { ...logged, url: mask.url(logged.url) } : logged,
      approved: answer === true,
      by: isTemplated ? 'template' : answer === null ? 'nobody' : user,
      timestamp,
      bodyHmac: digestOf(`body ${timestamp} `, body),
      keyId: key.id,
    };
    return { ...record, signature: signWith(key, JSON.stringify(record)).signature };
  }

  /** A callback that throws has not approved. */
  private askInTurn(question: Question, withdrawn: AbortSignal): Promise<boolean | null> {
    const { ask } = this.options;
    const answer = this.queue
      .then(async () => {
        if (!ask || this.governor.haltedBecause || withdrawn.aborted) return null;
        this.isAsking = true;
        const said = await Promise.race([
          ask(question, withdrawn),
          once(withdrawn, 'abort').then(() => null),
        ]);
        return said === null ? null : said === true;
      })
      .catch(() => false)
      .finally(() => (this.isAsking = false));
    this.queue = answer;
    return answer;
  }
}
