import { randomUUID } from 'node:crypto';
import { today } from '../../shared/basics/days';
import { notFound } from '../../shared/basics/errors';
import type { Case, CaseDraft, CaseEvent, CaseSummary, EditedReply } from '../../shared/desk/cases';
import { inTransaction, type Database } from './sqlite';

/** What a person can correct, with the due date that follows from it. */
export type CaseFacts = Pick<Case, 'kind' | 'domains' | 'sender' | 'receivedOn' | 'dueOn'>;

type NewEvent = Omit<CaseEvent, 'at' | 'actor'>;

const SUMMARY = `id, kind, state, domains, sender, subject, received_on, due_on`;
const IS_OVERDUE = `state <> 'closed' AND due_on < ?`;

export class CaseStore {
  constructor(
    private readonly db: Database,
    private readonly actor: () => string,
  ) {}

  /** Unclosed cases by their due date, which puts the overdue first; then closed ones, newest first. */
  all(): CaseSummary[] {
    const sql = `SELECT ${SUMMARY}, ${IS_OVERDUE} AS is_overdue FROM cases
      ORDER BY state = 'closed', iif(state = 'closed', '', due_on), iif(state = 'closed', -id, id)`;
    return this.db.rows(sql, today());
  }

  stored(id: number): Case {
    const sql = `SELECT ${SUMMARY}, message, history, edited_reply, ${IS_OVERDUE} AS is_overdue FROM cases WHERE id = ?`;
    const [found] = this.db.rows<Case>(sql, today(), id);
    if (!found) throw notFound(`There is no case ${id}.`);
    return found;
  }

  countOverdue(): number {
    return this.db.value(`SELECT count(*) FROM cases WHERE ${IS_OVERDUE}`, today()) ?? 0;
  }

  /** Null goes back to the draft. */
  saveReply(id: number, reply: EditedReply | null): void {
    this.db.update('cases', this.stored(id).id, { editedReply: reply });
  }

  /** Adds to the history, together with any change that the event describes. */
  record(id: number, event: NewEvent, change?: CaseFacts & Pick<Case, 'state'>): void {
    inTransaction(this.db, () => {
      const history = [...this.stored(id).history, this.stamped(event)];
      this.db.update('cases', id, { ...change, history });
    });
  }

  protected create(draft: CaseDraft & CaseFacts, opened: NewEvent): number {
    const history = [this.stamped(opened)];
    return this.db.insert('cases', {
      ...draft,
      id: null,
      uid: randomUUID(),
      state: 'open',
      history,
      editedReply: null,
    });
  }

  private stamped(event: NewEvent): CaseEvent {
    return { ...event, at: new Date().toISOString(), actor: this.actor() };
  }
}
