import { sum } from '../basics/collections';
import { formatMs, lowerFirst } from '../basics/format';
import { CARD_ACCEPT, ROBOTS_ACCEPT, ROBOTS_PATH } from '../census/method';
import { describeWithheld } from './explain-step';
import {
  PHASES,
  phasesOf,
  requestsOf,
  responseHeader,
  type Header,
  type ProbeResult,
  type RequestTrace,
  type RobotsDecision,
  type Span,
} from './trace';
import { verdictText } from './verdict';

/** Safe in a POSIX shell, whatever a site put in the URL. */
function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The signature is left out: it expires within a minute, and would show in the site's log as a replay. */
export function asCurl({ url, step, requestHeaders }: RequestTrace, userAgent: string): string {
  const unwritten: Header[] = [
    ['Accept', step === ROBOTS_PATH ? ROBOTS_ACCEPT : CARD_ACCEPT],
    ['User-Agent', userAgent],
  ];
  const headers = (requestHeaders ?? unwritten).filter(
    ([name]) => !/^(host|connection|accept-encoding|signature.*)$/i.test(name),
  );
  return [
    `curl --include --globoff --http1.1 --compressed --max-time 5 ${shellQuoted(url)}`,
    ...headers.map(([name, value]) => `-H ${shellQuoted(`${name}: ${value}`)}`),
  ].join(' \\\n  ');
}

/** The verdict and a line for each request, to paste into an email. */
export function asText(probe: ProbeResult): string {
  const { entries, startedAt, userAgent } = probe.trace;
  const lines = entries.map((entry) =>
    entry.kind === 'request'
      ? `GET ${entry.url}: ${describeEnding(entry)}`
      : `Not sent: ${entry.url} (${lowerFirst(describeWithheld(entry))})`,
  );
  return [verdictText(probe), '', `Requests at ${startedAt}, as ${userAgent}:`, ...lines].join('\n');
}

export function harFileName({ domain }: ProbeResult): string {
  return `${domain.replace(/[^\w.-]+/g, '_').slice(0, 200)}.har`;
}

/** HAR 1.2. What the format has no field for begins with an underscore, as it prescribes. */
export function asHar(probe: ProbeResult, version: string): string {
  const { trace } = probe;
  const withheld = trace.entries
    .filter((entry) => entry.kind === 'withheld')
    .map((entry) => ({ url: entry.url, reason: describeWithheld(entry) }));
  const log = {
    version: '1.2',
    creator: { name: 'Canvass', version },
    comment: verdictText(probe),
    entries: requestsOf(trace).map((request) => harEntry(request, Date.parse(trace.startedAt))),
    _outcome: { outcome: probe.outcome, detail: probe.detail },
    _robots: trace.robots,
    _withheld: withheld,
  };
  return JSON.stringify({ log }, null, 2);
}

function harEntry(request: RequestTrace, origin: number): object {
  const { url, response, body, requestHeaders, address, failure, spans } = request;
  const bars = phasesOf(request, 0);
  const ms = (phase: Span['phase']): number => sum(bars, (bar) => (bar.phase === phase ? bar.ms : 0));
  const pairs = (headers: Header[]): object[] => headers.map(([name, value]) => ({ name, value }));
  const header = (name: string): string => responseHeader(request, name)[0] ?? '';
  const common = { httpVersion: 'HTTP/1.1', cookies: [], headersSize: -1, bodySize: -1 };
  return {
    startedDateTime: new Date(origin + (spans[0]?.start ?? 0)).toISOString(),
    time: sum(bars, (bar) => bar.ms),
    request: {
      ...common,
      method: 'GET',
      url,
      headers: pairs(requestHeaders ?? []),
      queryString: pairs([...new URL(url).searchParams]),
    },
    response: {
      ...common,
      status: response?.status ?? 0,
      statusText: response?.statusText ?? '',
      headers: pairs(response?.headers ?? []),
      redirectURL: header('location'),
      content: {
        size: body?.bytes ?? 0,
        mimeType: header('content-type'),
        text: body?.text,
        ...(body?.truncated && { _isTruncated: true, comment: 'Only the start of the body was kept.' }),
      },
      _error: failure?.message,
    },
    cache: {},
    timings: {
      blocked: ms('wait') || -1,
      dns: ms('dns') || -1,
      connect: ms('connect') + ms('tls') || -1,
      ssl: ms('tls') || -1,
      send: 0,
      wait: ms('response'),
      receive: ms('body'),
    },
    serverIPAddress: address ?? undefined,
    _tls: request.tls,
  };
}

export const RESENT_NOTE =
  'The server closed the idle connection before this request could reach it, so it went out on a new one.';

export function describeRobotsDecision({ group, rule }: RobotsDecision): string {
  const whose = group === 'own' ? "this bot's own group" : 'the * group';
  if (rule) return `line ${rule.line}, "${rule.text}", in ${whose}`;
  return group === 'none' ? 'it has no rules for this bot' : `no rule in ${whose} matches`;
}

export function describeEnding({ response, failure }: RequestTrace): string {
  return (
    [response?.status, failure && `${failure.outcome} (${failure.detail})`].filter(Boolean).join(', ') ||
    'no response'
  );
}

export function describeTiming(request: RequestTrace): string {
  return phasesOf(request, 0)
    .map(({ phase, ms }) => `${PHASES[phase].name} ${formatMs(ms)}`)
    .join(' · ');
}
