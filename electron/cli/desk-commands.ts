import { badInput } from '../../shared/basics/errors';
import { SIGNATURE_VERDICTS } from '../../shared/desk/cases';
import { holdingsNote, lookUpFacts, receiptLines, removalFacts } from '../../shared/desk/descriptions';
import type { Lookup } from '../../shared/desk/desk';
import type { App } from '../app/app';
import { readText, writeExport } from './files';
import { addCommand, recordId, type CliCommand } from './options';
import { withRemovalProgress } from './progress';
import { bold, described, note, plain, plainLines, show } from './terminal';

type InCase = { case?: number };
type LookUpOptions = InCase & { out?: string };
type RemoveOptions = InCase & { yes?: boolean; optOut: boolean };
type SignatureOptions = InCase & { host?: string; time?: string; address?: string };

const MAX_HEADER_BYTES = 100_000;

export function addDeskCommands(program: CliCommand): void {
  addCommand(
    program,
    'lookup <name>',
    'show everything that is stored about a domain, a URL, an email address or an IP range',
  )
    .option('--out <file>', 'also write all of it, with the cards, to one JSON file for the owner')
    .option('--case <id>', "with --out: say in this case's reply that the file is attached", recordId)
    .appAction(lookUp);

  addCommand(
    program,
    'remove <name>',
    "erase a site's cards, saved probes and audit entries, and opt it out; totals do not change",
  )
    .option('--yes', 'go ahead; without this, only the preview is shown')
    .option('--no-opt-out', 'let later crawls visit the site')
    .option('--case <id>', 'record it in this case', recordId)
    .appAction(remove);

  addCommand(
    program,
    'was-this-us [file]',
    "check the signature in a site's log, or say what was running at a time; - reads standard input",
  )
    .option('--host <host>', 'the host that got the request (default: the Host header)')
    .option('--time <time>', 'the logged time or range of times, with its zone')
    .option('--address <ip>', 'the source address, for a report with no signature')
    .option(
      '--case <id>',
      'record the answer in this case, and read its email for what is not given',
      recordId,
    )
    .appAction(wasThisUs);
}

async function lookUp({ desk, folder }: App, name: string, options: LookUpOptions): Promise<void> {
  const { out, case: caseId } = options;
  if (caseId && !out) throw badInput('--case can be used only with --out.');
  const lookup = await desk.records.lookUp(name);
  if (out) {
    desk.exportSite(lookup, caseId, (text) => writeExport(out, text, folder));
    note(plain(`Wrote ${out}. It has only what this data folder holds.`));
  }
  show(lookup, describeLookup);
}

function describeLookup(lookup: Lookup): string {
  const { name, parent } = lookup;
  return [
    bold(plain(name)),
    described(lookUpFacts(lookup)),
    plain(holdingsNote(lookup) ?? ''),
    parent && `Tranco lists only main domains, so look up ${parent} too.`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function remove(app: App, name: string, options: RemoveOptions): Promise<void> {
  const { removals } = app.desk;
  if (!options.yes) {
    const preview = removals.preview(name);
    show(preview, () => described(removalFacts(preview)));
    throw badInput(
      `Nothing was removed. To carry out the removal${options.optOut ? ` and opt out ${preview.name}` : ''}, add --yes.`,
    );
  }
  const receipt = await withRemovalProgress(
    app,
    removals.remove(name, { optOut: options.optOut, caseId: options.case }),
  );
  show(receipt, () => plainLines(receiptLines(receipt)));
  if (receipt.problems.length > 0) process.exitCode = 1;
}

async function wasThisUs({ desk }: App, file: string | undefined, options: SignatureOptions): Promise<void> {
  const { host = '', time = '', address, case: caseId } = options;
  if (!file && !time && !caseId)
    throw badInput('Give a file with the log, --time for a report that has no signature, or --case.');
  const headers = file ? await readText(file, MAX_HEADER_BYTES) : '';
  const answer = await desk.signatureChecks.check({ headers, host, time, address }, caseId);
  show(answer, () => `${bold(SIGNATURE_VERDICTS[answer.verdict])}. ${plain(answer.explanation)}`);
}
