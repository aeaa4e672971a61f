import { randomUUID } from 'node:crypto';
import type { Case, CaseDraft, CaseEvent, CaseSummary, EditedReply } from '../../shared/desk/cases';
import { today } from '../../shared/basics/days';
import type { Database } from './sqlite';

type CaseRecord = Omit<Case, 'domains' | 'history' | 'isOverdue' | 'editedReply'> & {
  domains: string;
  history: string;
  editedReply: string | null;
};

const SUMMARY_COLUMNS =
  'id, kind, state, domains, sender, subject, received_on AS receivedOn, due_on AS dueOn';

function summaryOf<Record extends Omit<CaseRecord, 'message' | 'history' | 'editedReply'>>(
  record: Record,
): Omit<Record, 'domains'> & CaseSummary {
  return {
    ...record,
    domains: JSON.parse(record.domains) as string[],
    isOverdue: record.state !== 'closed' && record.dueOn < today(),
  };
}

export class CaseStore {
  constructor(private readonly db: Database) {}

  create(draft: CaseDraft, dueOn: string, opened: CaseEvent): number {
    const { lastInsertRowid } = this.db
      .prepare(
        `INSERT INTO cases (uid, kind, state, domains, sender, subject, message, received_on, due_on, history)
         VALUES (:uid, :kind, 'open', :domains, :sender, :subject, :message, :receivedOn, :dueOn, :history)`,
      )
      .run({
        ...draft,
        uid: randomUUID(),
        domains: JSON.stringify(draft.domains),
        dueOn,
        history: JSON.stringify([opened]),
      });
    return Number(lastInsertRowid);
  }

  /** Unclosed cases by their due date, which puts the overdue first; then closed ones, newest first. */
  all(): CaseSummary[] {
    return this.db
      .prepare<[], CaseRecord>(
        `SELECT ${SUMMARY_COLUMNS} FROM cases ORDER BY state = 'closed', iif(state = 'closed', '', due_on), iif(state = 'closed', -id, id)`,
      )
      .all()
      .map(summaryOf);
  }

  get(id: number): Case | null {
    const record = this.db
      .prepare<[number], CaseRecord>(
        `SELECT ${SUMMARY_COLUMNS}, message, history, edited_reply AS editedReply FROM cases WHERE id = ?`,
      )
      .get(id);
    if (!record) return null;
    const editedReply = JSON.parse(record.editedReply ?? 'null') as EditedReply | null;
    return { ...summaryOf(record), history: JSON.parse(record.history) as CaseEvent[], editedReply };
  }

  saveReply(id: number, reply: EditedReply | null): void {
    this.db.prepare('UPDATE cases SET edited_reply = ? WHERE id = ?').run(reply && JSON.stringify(reply), id);
  }

  countOverdue(): number {
    return this.db
      .prepare(`SELECT count(*) FROM cases WHERE state <> 'closed' AND due_on < ?`)
      .pluck()
      .get(today()) as number;
  }

  record(
    id: number,
    event: CaseEvent,
    facts?: Pick<Case, 'kind' | 'state' | 'domains' | 'sender' | 'receivedOn' | 'dueOn'>,
  ): void {
    const changes = `, kind = :kind, state = :state, domains = :domains, sender = :sender, received_on = :receivedOn, due_on = :dueOn`;
    this.db
      .prepare(
        `UPDATE cases SET history = json_insert(history, '$[#]', json(:event)) ${facts ? changes : ''} WHERE id = :id`,
      )
      .run({ ...facts, domains: JSON.stringify(facts?.domains), event: JSON.stringify(event), id });
  }
}
