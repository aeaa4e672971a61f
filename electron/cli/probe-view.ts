import { capabilitiesOf, type CardFacts } from '../../shared/cards';
import { formatBytes, formatMs } from '../../shared/format';
import { OUTCOME_TEXT } from '../../shared/outcomes';
import type { Header, ProbeResult, RequestTrace, RobotsDecision, WithheldTrace } from '../../shared/trace';
import {
  describeEnding,
  describeRobotsDecision,
  describeTiming,
  describeWithheld,
} from '../../shared/trace-text';
import { verdictOf } from '../../shared/verdict';
import { chargedMs } from '../../shared/waterfall';
import { clipped, fields } from './table';
import { bold, dim, inColourOf, plain } from './terminal';

const BODY_LINES = 12;

const indented = (lines: readonly (string | false | null | undefined)[]): string[] =>
  lines.flatMap((line) => (line ? [`    ${plain(line)}`] : []));

export function describeProbe(probe: ProbeResult, verbose: boolean): string {
  const { outcome, detail, card, trace } = probe;
  const { sentence, advice, caveat } = verdictOf(probe);
  const label = outcome
    ? `${inColourOf(outcome, '●')} ${bold(OUTCOME_TEXT[outcome].label)} ${dim(plain(`(${outcome}${detail ? ` ${detail}` : ''})`))}`
    : bold('No verdict');
  return [
    [label, plain(sentence), advice && `For the site's owner: ${plain(advice)}`, caveat]
      .filter(Boolean)
      .join('\n'),
    trace.entries
      .flatMap((entry) =>
        entry.kind === 'request' ? describeRequest(entry, verbose) : describeUnsent(entry),
      )
      .join('\n'),
    trace.robots.map(describeRobots).join('\n'),
    card && describeFacts(card),
  ]
    .filter(Boolean)
    .join('\n\n');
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
      ...(verbose
        ? [
            describeTiming(request),
            dns && `DNS answered ${dns.answers.join(', ')}`,
            address &&
              `${request.reusedConnection ? 'Reused the connection to' : 'Dialled'} ${address}${tls ? `, ${tls.version} ${tls.cipher}` : ''}`,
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
    `robots.txt ${decision.allowed ? 'allows' : 'bars'} ${decision.target}: ${describeRobotsDecision(decision)}`,
  );
}

function describeFacts(card: CardFacts): string {
  const list = (values: string[]): string => plain(clipped(values.join(', '), 200)) || 'none';
  return fields([
    ['Provider', card.provider && plain(clipped(card.provider, 200))],
    ['Skills', String(card.skills)],
    ['Capabilities', list(capabilitiesOf(card))],
    ['Bindings', list(card.bindings)],
    ['Security', list(card.securitySchemes)],
    ['Signed', card.signed ? 'yes (not verified)' : 'no'],
  ]);
}
