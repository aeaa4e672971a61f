import { listFacts, type CardFacts } from '../../shared/cards/cards';
import { formatBytes, formatMs } from '../../shared/basics/format';
import { OUTCOME_TEXT } from '../../shared/census/outcomes';
import {
  leadOf,
  type Header,
  type ProbeResult,
  type RequestTrace,
  type RobotsDecision,
  type WithheldTrace,
} from '../../shared/probes/trace';
import {
  RESENT_NOTE,
  describeEnding,
  describeRobotsDecision,
  describeTiming,
} from '../../shared/probes/trace-export';
import { stepLines, verdictOf } from '../../shared/probes/verdict';
import { chargedMs } from '../../shared/probes/waterfall';
import { clipped, fields } from './table';
import { bold, dim, inColourOf, paragraphs, plain } from './terminal';
import { describeWithheld } from '../../shared/probes/explain-step';

const BODY_LINES = 12;

const indented = (lines: readonly (string | false | null | undefined)[]): string[] =>
  lines.flatMap((line) => (line ? [`    ${plain(line)}`] : []));

export function describeProbe(probe: ProbeResult, verbose: boolean): string {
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
        entry.kind === 'request' ? describeRequest(entry, verbose) : describeUnsent(entry),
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

function describeUnsent(withheld: WithheldTrace): string[] {
  return [dim(plain(`Not sent: ${withheld.url}  ${describeWithheld(withheld)}.`))];
}

function describeRobots(decision: RobotsDecision): string {
  return plain(
    `robots.txt ${decision.allowed ? 'allows' : 'disallows'} ${decision.target}: ${describeRobotsDecision(decision)}`,
  );
}

function describeFacts(card: CardFacts): string {
  const asText = (value: string | string[]): string =>
    plain(clipped([value].flat().join(', '), 200)) || 'none';
  return fields(listFacts(card, 'declared').map(([label, value]) => [label, value && asText(value)]));
}
