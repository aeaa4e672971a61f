import { randomUUID } from 'node:crypto';
import type { Case, CaseDraft, CaseEvent, CaseSummary } from '../../shared/desk/cases';
import { today } from '../../shared/basics/days';
import type { Database } from './sqlite';

type CaseRecord = Omit<Case, 'domains' | 'history' | 'isOverdue'> & { domains: string; history: string };

const SUMMARY_COLUMNS =
  'id, kind, state, domains, sender, subject, received_on AS receivedOn, due_on AS dueOn';

function summaryOf<Record extends Omit<CaseRecord, 'message' | 'history'>>(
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
      .prepare<[number], CaseRecord>(`SELECT ${SUMMARY_COLUMNS}, message, history FROM cases WHERE id = ?`)
      .get(id);
    return record ? { ...summaryOf(record), history: JSON.parse(record.history) as CaseEvent[] } : null;
  }

  /** Cases whose email or history has the text. */
  mentioning(text: string): number[] {
    return this.db
      .prepare<[string], number>(
        `SELECT id FROM cases WHERE instr(lower(concat(domains, sender, subject, message, history)), ?)`,
      )
      .pluck()
      .all(text);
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
