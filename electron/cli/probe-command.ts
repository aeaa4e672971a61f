import { formatBytes, formatMs } from '../../shared/basics/format';
import { listFacts, type CardFacts } from '../../shared/cards/cards';
import { OUTCOME_TEXT } from '../../shared/census/outcomes';
import { describeWithheld } from '../../shared/probes/explain-step';
import {
  chargedMs,
  leadOf,
  type Header,
  type ProbeResult,
  type RequestTrace,
  type RobotsDecision,
} from '../../shared/probes/trace';
import {
  asHar,
  describeEnding,
  describeRobotsDecision,
  describeTiming,
  harFileName,
  RESENT_NOTE,
} from '../../shared/probes/trace-export';
import { stepLines, verdictOf } from '../../shared/probes/verdict';
import type { App } from '../app/app';
import { VERSION } from '../base/package-info';
import { botOf } from '../identity/bot';
import { HOW_TO_SET_IDENTITY } from '../identity/identities';
import { writeFiles } from './files';
import { addCommand, type CliCommand } from './options';
import { bold, clipped, dim, fields, inColourOf, note, paragraphs, plain, show } from './terminal';

interface ProbeOptions {
  verbose?: boolean;
  save?: boolean;
  har?: string;
}

export function addProbeCommand(program: CliCommand): void {
  addCommand(
    program,
    'probe <names...>',
    'check single domains as a crawl would, and explain why each card is or is not counted',
  )
    .option('-v, --verbose', 'show timings, the certificate, headers and the start of each body')
    .option('--save', 'save the probe, so that the console can open it')
    .option('--har <dir>', 'write the requests of each probe there as a HAR (HTTP Archive) file')
    .addHelpText(
      'after',
      '\nA finding about a site exits 0. After a local network problem there is no verdict, and the exit code is 1.',
    )
    .networkOptions()
    .appAction(runProbes);
}

async function runProbes(
  { probes, settings: { identities } }: App,
  names: string[],
  options: ProbeOptions,
): Promise<void> {
  if (!identities.get())
    note(
      `There is no identity, so this probe goes out unsigned as ${botOf(identities.credentials()).userAgent}. ${HOW_TO_SET_IDENTITY}\n`,
    );
  for (const [index, done] of probes.runAll(names).entries()) {
    const result = await done;
    show(result, () => `${index > 0 ? '\n' : ''}${describeProbe(result, options.verbose ?? false)}`);
    if (options.save) note(plain(`Saved the probe of ${result.domain} as number ${probes.save(result)}.`));
    if (options.har)
      note(
        plain(`Wrote ${writeFiles(options.har, { [harFileName(result)]: asHar(result, VERSION) }).join()}`),
      );
    if (result.outcome === null) process.exitCode = 1;
  }
}

const BODY_LINES = 12;

const indented = (lines: readonly (string | false | null | undefined)[]): string[] =>
  lines.flatMap((line) => (line ? [`    ${plain(line)}`] : []));

function describeProbe(probe: ProbeResult, verbose: boolean): string {
  const { card, trace } = probe;
  const { outcome, detail } = leadOf(probe);
  const verdict = verdictOf(probe);
  const steps = stepLines(verdict).map(plain);
  const label = outcome
    ? `${inColourOf(outcome, '●')} ${bold(OUTCOME_TEXT[outcome].label)} ${dim(plain(`(${outcome}${detail ? ` ${detail}` : ''})`))}`
    : bold('No verdict');
  return paragraphs([
    [
      label,
      plain(verdict.sentence),
      steps.length > 0 && [verdict.heading, ...steps].join(steps.length > 1 ? '\n  ' : ' '),
      ...verdict.caveats.map(plain),
    ]
      .filter(Boolean)
      .join('\n'),
    trace.entries
      .flatMap((entry) =>
        entry.kind === 'request'
          ? describeRequest(entry, verbose)
          : dim(plain(`Not sent: ${entry.url}  ${describeWithheld(entry)}.`)),
      )
      .join('\n'),
    trace.robots.map(describeRobots).join('\n'),
    card && describeFacts(card),
  ]);
}

function describeRequest(request: RequestTrace, verbose: boolean): string[] {
  const { url, response, failure, dns, address, tls, body, requestHeaders } = request;

  const certificate = tls?.chain[0];
  const headerLines = (mark: string, headers: Header[] = []): string[] =>
    headers.map(([name, value]) => `${mark} ${name}: ${value}`);
  return [
    `GET ${plain(url)}  ${bold(describeEnding(request))}  ${dim(formatMs(chargedMs(request, 0)))}`,
    ...indented([
      failure?.message,
      request.resent && RESENT_NOTE,
      ...(verbose
        ? [
            describeTiming(request),
            dns && `DNS answered ${dns.answers.join(', ')}`,
            address &&
              `${request.reusedConnection ? 'Reused the connection to' : 'Connected to'} ${address}${tls ? `, ${tls.version} ${tls.cipher}` : ''}`,
            certificate &&
              `Certificate for ${clipped(certificate.names.join(', '), 120)}, from ${certificate.issuer}, until ${certificate.validTo}`,
            ...headerLines('>', requestHeaders ?? []),
            ...headerLines('<', response?.headers),
            body && `Body, ${formatBytes(body.bytes)}${body.truncated ? ' or more' : ''}:`,
            ...(body?.text.split(/\r?\n/, BODY_LINES).map((line) => `| ${clipped(line, 120)}`) ?? []),
          ]
        : []),
    ]),
  ];
}

function describeRobots(decision: RobotsDecision): string {
  return plain(
    `robots.txt ${decision.allowed ? 'allows' : 'disallows'} ${decision.target}: ${describeRobotsDecision(decision)}`,
  );
}

function describeFacts(card: CardFacts): string {
  const asText = (value: string | string[]): string => clipped([value].flat().join(', '), 200) || 'none';
  return fields(listFacts(card, 'declared').map(([label, value]) => [label, value && asText(value)]));
}
