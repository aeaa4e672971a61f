import type { CaseChange } from '../../shared/api/desk';
import { formatTime } from '../../shared/basics/format';
import {
  CASE_KINDS,
  CASE_KIND_LABELS,
  CASE_STATES,
  MAX_EMAIL_BYTES,
  PARTLY_READ,
  type CaseFile,
  type CaseProposal,
  type CaseSummary,
} from '../../shared/desk/cases';
import { caseFacts } from '../../shared/desk/descriptions';
import { readInput } from './files';
import { addCommand, recordId, type CliCommand } from './options';
import { bold, clipped, described, note, paragraphs, plain, plainLines, show, table } from './terminal';

interface ChangeOptions extends Omit<CaseChange, 'receivedOn'> {
  date?: string;
}

function withCorrections(command: CliCommand): CliCommand {
  return command
    .choice('--kind <kind>', 'the kind of request', CASE_KINDS)
    .option('--domains <names...>', 'the domains, IP addresses or ranges that it concerns')
    .option('--sender <address>', 'where the reply goes')
    .option('--date <yyyy-mm-dd>', 'the day of the email');
}

export function addCaseCommands(program: CliCommand): void {
  const group = program.command('case').description("keep track of site owners' requests");
  const onCase = (name: string, description: string): CliCommand =>
    addCommand(group, name, description).argument('<id>', 'the case', recordId);

  withCorrections(
    addCommand(
      group,
      'open <file>',
      'open a case from an email, as .eml or plain text; - reads standard input',
    ),
  ).appAction(async ({ desk }, file: string, options: ChangeOptions) => {
    const draft = await desk.cases.propose(await readInput(file, MAX_EMAIL_BYTES));
    const {
      kind = draft.kind,
      domains = draft.domains,
      sender = draft.sender,
      date: receivedOn = draft.receivedOn,
    } = options;
    const id = desk.cases.open({ ...draft, kind, domains, sender, receivedOn });
    show(await desk.cases.get(id), describeCase);
    for (const doubt of doubtsAbout(draft, options)) note(plain(doubt));
  });

  addCommand(group, 'list', 'list the cases, overdue ones first').appAction(({ desk }) =>
    show(desk.cases.all(), casesTable),
  );

  onCase('show', 'show a case and its history').appAction(async ({ desk }, id: number) =>
    show(await desk.cases.get(id), describeCase),
  );

  withCorrections(onCase('set', "change a case's state, kind, domains, sender or date"))
    .choice('--state <state>', 'the state', CASE_STATES)
    .option('--without-opt-out', 'close an opt-out case although its sites are not opted out')
    .option('--without-removal', 'close a removal case although its sites were not removed')
    .appAction(async ({ desk }, id: number, options: ChangeOptions) => {
      desk.cases.change(id, { ...options, receivedOn: options.date });
      show(await desk.cases.get(id), describeCase);
    });

  onCase('note', 'add a note')
    .argument('<text>', 'the note')
    .appAction(async ({ desk }, id: number, text: string) => {
      desk.cases.addNote(id, text);
      show(await desk.cases.get(id), describeCase);
    });

  onCase('optout', "opt out the case's domains").appAction(async ({ desk }, id: number) => {
    desk.cases.optOut(id);
    show(await desk.cases.get(id), describeCase);
  });

  onCase('probe', "probe the case's domains, and put the result in its reply")
    .networkOptions()
    .appAction(async ({ desk }, id: number) => {
      await desk.cases.probe(id);
      show(await desk.cases.get(id), describeCase);
    });
  onCase('reply', 'print a reply that says what was done').appAction(async ({ desk }, id: number) => {
    const { reply, editedReply } = await desk.cases.get(id);
    const isCurrent = editedReply?.of === reply.body;
    if (editedReply)
      note(
        isCurrent
          ? 'This is the reply as it was edited in the console.'
          : 'The facts have changed since the reply was edited in the console, so this is a new draft.',
      );
    show(isCurrent ? { ...reply, body: editedReply.body } : reply, ({ to, subject, body }) =>
      plainLines(`To: ${to ?? ''}\nSubject: ${subject}\n\n${body}`),
    );
  });
}

/** What a person must still check or choose, unless the command said it. */
function doubtsAbout({ isDated, isPartial }: CaseProposal, { kind, date }: ChangeOptions): string[] {
  return [
    !date && !isDated && "The email has no date that can be read, so the case has today's.",
    isPartial && PARTLY_READ,
    !kind &&
      `Read the email, then choose with "canvass case set ID --kind KIND --domains NAME…". The kinds are ${CASE_KINDS.slice(1).join(', ')}.`,
  ].filter((doubt) => doubt !== false);
}

function describeCandidates({ candidates, domains }: CaseFile): string {
  const rows = candidates
    .filter(({ domain }) => !domains.includes(domain))
    .map(
      ({ domain, held, caution, words }) =>
        `  ${domain} (${[caution, held ? `we hold ${held}` : 'nothing held'].filter(Boolean).join('; ')}): ${words}`,
    );
  return rows.length > 0 ? plainLines(['Candidates that are not selected:', ...rows]) : '';
}

function casesTable(cases: CaseSummary[]): string {
  const rows = cases.map(({ id, state, isOverdue, dueOn, kind, domains }) => [
    String(id),
    isOverdue ? `${state}, OVERDUE` : state,
    dueOn,
    CASE_KIND_LABELS[kind],
    clipped(domains.join(' '), 60),
  ]);
  return rows.length > 0 ? table(['ID', 'State', 'Due', 'Kind', 'Domains'], rows) : 'There are no cases.';
}

function describeCase(file: CaseFile): string {
  const { id, kind, state, domains, strangers, message, history } = file;
  const selected = domains.join(', ') || 'none selected; choose them with "canvass case set --domains"';
  const facts = described([...caseFacts(file), ['Domains', [{ text: selected }]]]);
  const events = history.map(({ at, actor, text }) => plain(`${formatTime(at)}  ${actor}  ${text}`));
  return paragraphs([
    `${bold(`Case ${id}`)}: ${CASE_KIND_LABELS[kind]}, ${state}\n${facts}`,
    strangers.length > 0 && `Caution: the sender's domain differs from ${strangers.join(', ')}.`,
    plainLines(clipped(message, 2_000)),
    describeCandidates(file),
    events.join('\n'),
  ]);
}
