import { randomUUID } from 'node:crypto';
import { today } from '../../shared/basics/days';
import { Problem } from '../../shared/basics/errors';
import type { Case, CaseDraft, CaseEvent, CaseSummary, EditedReply } from '../../shared/desk/cases';
import type { Database } from './sqlite';

/** What a person can correct, with the due date that follows from it. */
export type CaseFacts = Pick<Case, 'kind' | 'domains' | 'sender' | 'receivedOn' | 'dueOn'>;

type NewEvent = Omit<CaseEvent, 'at' | 'actor'>;

type JsonColumn = 'domains' | 'history' | 'editedReply';
type Row = Omit<Case, JsonColumn | 'isOverdue'> & Record<JsonColumn, string>;

const SUMMARY = 'id, kind, state, domains, sender, subject, received_on AS receivedOn, due_on AS dueOn';

function summaryOf(row: Row): CaseSummary {
  const isOverdue = row.state !== 'closed' && row.dueOn < today();
  return { ...row, domains: JSON.parse(row.domains) as string[], isOverdue };
}

export class CaseStore {
  constructor(
    private readonly db: Database,
    private readonly actor: () => string,
  ) {}

  /** Unclosed cases by their due date, which puts the overdue first; then closed ones, newest first. */
  all(): CaseSummary[] {
    return this.db
      .prepare<[], Row>(
        `SELECT ${SUMMARY} FROM cases ORDER BY state = 'closed', iif(state = 'closed', '', due_on), iif(state = 'closed', -id, id)`,
      )
      .all()
      .map(summaryOf);
  }

  stored(id: number): Case {
    const row = this.db
      .prepare<[number], Row>(
        `SELECT ${SUMMARY}, message, history, coalesce(edited_reply, 'null') AS editedReply FROM cases WHERE id = ?`,
      )
      .get(id);
    if (!row) throw new Problem('not-found', `There is no case ${id}.`);
    return {
      ...summaryOf(row),
      message: row.message,
      history: JSON.parse(row.history) as CaseEvent[],
      editedReply: JSON.parse(row.editedReply) as EditedReply | null,
    };
  }

  countOverdue(): number {
    return this.db
      .prepare(`SELECT count(*) FROM cases WHERE state <> 'closed' AND due_on < ?`)
      .pluck()
      .get(today()) as number;
  }

  /** Null goes back to the draft. */
  saveReply(id: number, reply: EditedReply | null): void {
    this.update(id, 'edited_reply = :reply', { reply: reply && JSON.stringify(reply) });
  }

  /** Adds to the history, together with any change that the event describes. */
  record(id: number, event: NewEvent, change?: CaseFacts & Pick<Case, 'state'>): void {
    const changes = `, kind = :kind, state = :state, domains = :domains, sender = :sender, received_on = :receivedOn, due_on = :dueOn`;
    const values = { ...change, domains: JSON.stringify(change?.domains), event: this.stamped(event) };
    this.update(id, `history = json_insert(history, '$[#]', json(:event)) ${change ? changes : ''}`, values);
  }

  protected create(draft: CaseDraft & CaseFacts, opened: NewEvent): number {
    const values = { ...draft, domains: JSON.stringify(draft.domains), history: `[${this.stamped(opened)}]` };
    const insert = this.db.prepare(
      `INSERT INTO cases (uid, kind, state, domains, sender, subject, message, received_on, due_on, history)
       VALUES (:uid, :kind, 'open', :domains, :sender, :subject, :message, :receivedOn, :dueOn, :history)`,
    );
    return Number(insert.run({ ...values, uid: randomUUID() }).lastInsertRowid);
  }

  private update(id: number, assignments: string, values: object): void {
    this.db
      .prepare(`UPDATE cases SET ${assignments} WHERE id = :id`)
      .run({ ...values, id: this.stored(id).id });
  }

  private stamped(event: NewEvent): string {
    return JSON.stringify({ ...event, at: new Date().toISOString(), actor: this.actor() });
  }
}
