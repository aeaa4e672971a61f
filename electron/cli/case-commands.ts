import { Option, type Command } from 'commander';
import {
  CASE_KINDS,
  CASE_KIND_LABELS,
  CASE_STATES,
  MAX_EMAIL_BYTES,
  type CaseFile,
  type CaseKind,
  type CaseState,
} from '../../shared/cases';
import { formatTime } from '../../shared/format';
import type { Cases } from '../desk/cases';
import { readInput } from './files';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { clipped, fields, table } from './table';
import { bold, plain, plainLines, print, printJson } from './terminal';

interface ChangeOptions extends CommonOptions {
  kind?: CaseKind;
  state?: CaseState;
  domains?: string[];
}

function withCorrections(command: Command): Command {
  return command
    .addOption(new Option('--kind <kind>', 'the kind of request').choices(CASE_KINDS))
    .option('--domains <names...>', 'the domains that it concerns');
}

export function addCaseCommands(program: Command): void {
  const group = program.command('case').description("keep track of site owners' requests");
  const onCase = (name: string, description: string): Command =>
    addCommand(group, name, description).argument('<id>', 'the case', recordId);
  const actThenShow = (id: number, options: CommonOptions, act: (cases: Cases) => void): Promise<void> =>
    withServices(options, ({ cases }) => {
      act(cases);
      showCase(cases.get(id), options);
    });

  withCorrections(
    addCommand(
      group,
      'open <file>',
      'open a case from an email, as .eml or plain text; - reads standard input',
    ),
  ).action((file: string, options: ChangeOptions) =>
    withServices(options, async ({ cases }) => {
      const draft = await cases.propose(await readInput(file, MAX_EMAIL_BYTES));
      showCase(
        cases.get(
          cases.open({
            ...draft,
            kind: options.kind ?? draft.kind,
            domains: options.domains ?? draft.domains,
          }),
        ),
        options,
      );
    }),
  );

  addCommand(group, 'list', 'list the cases, overdue ones first').action((options: CommonOptions) =>
    withServices(options, ({ cases }) => {
      if (options.json) return cases.all().forEach(printJson);
      const rows = cases
        .all()
        .map(({ id, state, isOverdue, dueOn, kind, domains }) => [
          String(id),
          isOverdue ? `${state}, OVERDUE` : state,
          dueOn,
          CASE_KIND_LABELS[kind],
          clipped(domains.join(' '), 60),
        ]);
      print(rows.length > 0 ? table(['ID', 'State', 'Due', 'Kind', 'Domains'], rows) : 'There are no cases.');
    }),
  );

  onCase('show', 'show a case and its history').action((id: number, options: CommonOptions) =>
    actThenShow(id, options, () => undefined),
  );

  withCorrections(onCase('set', "change a case's state, kind or domains"))
    .addOption(new Option('--state <state>', 'the state').choices(CASE_STATES))
    .action((id: number, options: ChangeOptions) =>
      actThenShow(id, options, (cases) => cases.change(id, options)),
    );

  onCase('note', 'add a note')
    .argument('<text>', 'the note')
    .action((id: number, text: string, options: CommonOptions) =>
      actThenShow(id, options, (cases) => cases.addNote(id, text)),
    );

  onCase('optout', "opt out the case's domains").action((id: number, options: CommonOptions) =>
    actThenShow(id, options, (cases) => cases.optOut(id)),
  );

  onCase('reply', 'print a reply that says what was done').action((id: number, options: CommonOptions) =>
    withServices(options, ({ cases }) => {
      const { reply } = cases.get(id);
      if (options.json) printJson(reply);
      else print(plainLines(`To: ${reply.to ?? ''}\nSubject: ${reply.subject}\n\n${reply.body}`));
    }),
  );
}

function showCase(file: CaseFile, { json }: CommonOptions): void {
  if (json) return printJson(file);
  const { id, kind, state, isOverdue, dueOn, sender, subject, domains, strangers, message, history } = file;
  const facts = fields([
    ['Due', `${dueOn}${isOverdue ? ' (overdue)' : ''}`],
    ['From', sender && plain(sender)],
    ['Subject', plain(subject)],
    ['Domains', domains.join(', ') || 'none found; add them with "canvass case set --domains"'],
    ['Caution', strangers.length > 0 ? `the sender's domain differs from ${strangers.join(', ')}` : null],
  ]);
  const events = history.map(({ at, actor, text }) => plain(`${formatTime(at)}  ${actor}  ${text}`));
  print(
    [
      `${bold(`Case ${id}`)}: ${CASE_KIND_LABELS[kind]}, ${state}\n${facts}`,
      plainLines(clipped(message, 2_000)),
      events.join('\n'),
    ].join('\n\n'),
  );
}
