import { Bookmark, Check, Download, LoaderCircle, ScanSearch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatBytes, formatTime } from '../../../shared/basics/format';
import { ROBOTS_PATH } from '../../../shared/census/method';
import { OUTCOME_COLOURS } from '../../../shared/census/outcomes';
import { servedCard } from '../../../shared/probes/body-kind';
import {
  decidingRequest,
  lastRequestOf,
  leadOf,
  requestsOf,
  type ProbeResult,
  type RequestTrace,
  type Trace,
} from '../../../shared/probes/trace';
import {
  RESENT_NOTE,
  asCurl,
  asHar,
  asText,
  describeRobotsDecision,
  describeTiming,
  harFileName,
} from '../../../shared/probes/trace-export';
import { verdictOf } from '../../../shared/probes/verdict';
import { api } from '../../api/client';
import { useInfo } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { Button, CopyButton, saveFile, useAction } from '../../components/actions';
import { Badge, Code, Facts, JsonCode, OutcomeTag } from '../../components/data';
import { Panel, Tabs } from '../../components/layout';
import { Notice, Notices } from '../../components/states';
import { CardOverview } from '../cards/CardOverview';
import { CardValidation } from '../cards/CardValidation';
import { startProbe } from './probe-store';
import { Waterfall } from './Waterfall';

function tabWithEvidence(result: ProbeResult): string {
  const { card, detail, trace } = result;
  if (card) return 'Card';
  if (servedCard(result)) return 'Validation';
  if (detail === 'rules' || trace.outranked?.detail === 'rules') return 'robots.txt';
  return detail === 'tls' && decidingRequest(trace)?.tls?.chain.length ? 'Certificate' : 'Request';
}

export function ProbeReport({ result, startedAt }: { result: ProbeResult; startedAt?: number }): ReactNode {
  const [chosen, setChosen] = useState<number>();
  const { trace, card, done } = result;
  const requests = requestsOf(trace);
  const deciding = leadOf(result).request ?? requests.at(-1);
  const selected = requests.find((request) => request === trace.entries[chosen ?? -1]) ?? deciding;
  const secured = requests.filter(({ tls }) => tls?.chain.length);
  const served = servedCard(result);

  return (
    <>
      {done ? (
        <VerdictPanel result={result} />
      ) : (
        <div className="verdict box row muted" role="status">
          <LoaderCircle size={16} className="spin" /> Probing {result.domain}…
        </div>
      )}
      <Waterfall
        trace={trace}
        startedAt={done ? undefined : startedAt}
        selected={selected}
        onSelect={setChosen}
      />
      {selected && (
        <Panel flush className="probe-detail">
          <Tabs
            key={`${done} ${chosen}`}
            label="Details of the probe"
            initial={chosen === undefined ? tabWithEvidence(result) : 'Request'}
            tabs={{
              Request: <RequestDetail request={selected} userAgent={trace.userAgent} />,
              Card: card && <CardOverview facts={card} body={served?.text ?? ''} />,
              Validation: served && (
                <div className="stack tight">
                  <p className="muted small wrap">The body of {served.url}</p>
                  <CardValidation {...served} />
                </div>
              ),
              'robots.txt': trace.robots.length > 0 && <RobotsDetail trace={trace} />,
              Certificate: secured.length > 0 && <CertificateDetail requests={secured} />,
            }}
          />
        </Panel>
      )}
    </>
  );
}

/** A failure's explanation first, and then everything in the order of the wire. */
function RequestDetail({ request, userAgent }: { request: RequestTrace; userAgent: string }): ReactNode {
  const { url, failure, requestHeaders, response, body, dns, address, tls, reusedConnection } = request;
  const answers = dns?.answers.map((answer) =>
    dns.barred.includes(answer) ? `${answer} (not public, never connected to)` : answer,
  );
  return (
    <div className="stack">
      <div className="row">
        <code className="grow wrap">
          <strong>GET</strong> {url}
        </code>
        <CopyButton text={() => asCurl(request, userAgent)}>Copy as curl</CopyButton>
      </div>
      {failure && <Notice tone="warning">{failure.message}</Notice>}
      <div className="columns top">
        <div className="stack">
          <h3>Connection</h3>
          <Facts
            facts={[
              ['DNS answers', answers?.join(', ')],
              ['Address', address && `${address}${reusedConnection ? ', on the open connection' : ''}`],
              ['Sent again', request.resent ? RESENT_NOTE : null],
              ['Protocol', tls && `${tls.version}, ${tls.cipher}`],
              ['Timing', describeTiming(request)],
            ]}
          />
          <h3>Request headers</h3>
          {requestHeaders ? (
            <Facts mono facts={requestHeaders} />
          ) : (
            <p className="muted">The request was not sent.</p>
          )}
        </div>
        <div className="stack">
          <h3>Response{response && `: ${response.status} ${response.statusText.slice(0, 100)}`}</h3>
          {response ? (
            <Facts mono facts={response.headers.slice(0, 300)} />
          ) : (
            <p className="muted">No response was received.</p>
          )}
          {body && body.bytes > 0 && (
            <>
              <h3>
                Body{' '}
                <span className="muted small">
                  {body.truncated ? 'the first ' : ''}
                  {formatBytes(body.bytes)}
                </span>
              </h3>
              <JsonCode text={body.text} label="The response's body" />
            </>
          )}
        </div>
      </div>
    </div>
  );
}

function CertificateDetail({ requests }: { requests: readonly RequestTrace[] }): ReactNode {
  return (
    <div className="columns top">
      {requests.map(({ url, tls, failure }, index) => (
        <div key={index} className="stack">
          <h3 className="row">
            {new URL(url).host}
            {failure?.detail === 'tls' ? (
              <Badge tone="problem">Not accepted</Badge>
            ) : (
              <Badge tone="ok">Verified</Badge>
            )}
          </h3>
          {tls?.chain.map(({ subject, issuer, names, validFrom, validTo, fingerprint }) => (
            <div key={fingerprint} className="outlined">
              <Facts
                facts={[
                  ['Subject', subject],
                  ['Names', names.join(', ') || null],
                  ['Issuer', issuer],
                  ['Valid', `${validFrom} to ${validTo}`],
                  ['SHA-256', <code key="hash">{fingerprint}</code>],
                ]}
              />
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}

const CONTEXT_LINES = 6;
const LINES_WITHOUT_A_RULE = 40;

function RobotsDetail({ trace }: { trace: Trace }): ReactNode {
  const file = lastRequestOf(trace, ROBOTS_PATH);
  const lines =
    file?.response && file.response.status < 300 ? (file.body?.text.trimEnd().split(/\r\n?|\n/) ?? []) : [];
  const deciding = trace.robots.flatMap(({ rule }) => rule?.line ?? []);
  const isShown = (line: number): boolean =>
    deciding.length > 0
      ? deciding.some((each) => Math.abs(each - line) <= CONTEXT_LINES)
      : line <= LINES_WITHOUT_A_RULE;
  const excerpt = lines.flatMap((text, index) =>
    isShown(index + 1) ? (
      <span key={index} className="source-line" data-decided={deciding.includes(index + 1)}>
        <span className="muted">{index + 1}</span>
        {text.slice(0, 300)}
      </span>
    ) : (
      []
    ),
  );
  return (
    <div className="stack">
      {trace.robots.map((decision, index) => (
        <p key={index} className="wrap">
          <Badge tone={decision.allowed ? 'ok' : 'problem'}>
            {decision.allowed ? 'Allowed' : 'Disallowed'}
          </Badge>{' '}
          <code>{decision.target}</code>
          <span className="muted">: {describeRobotsDecision(decision)}</span>
        </p>
      ))}
      {excerpt.length > 0 && <Code label="robots.txt" text={excerpt} />}
    </div>
  );
}

function VerdictPanel({ result }: { result: ProbeResult }): ReactNode {
  const { version } = useInfo();
  const [view, setView] = useDraft('probe', {});
  const { sentence, heading, steps, caveats } = verdictOf(result);
  const { outcome, detail } = leadOf(result);
  const colour = outcome ? OUTCOME_COLOURS[outcome] : undefined;
  const instead = result.trace.listedAs ?? result.trace.meant;
  const save = useAction(async () =>
    setView({ ...view, savedId: (await api.probes.save({ runId: view.runId ?? '' })).id }),
  );
  return (
    <section
      className="verdict box stack tight"
      aria-label="Verdict"
      style={{ borderLeftColor: result.cardErrors ? 'var(--warning)' : colour }}
    >
      <div className="row">
        <strong>
          <OutcomeTag outcome={outcome} />
        </strong>
        {detail && <Badge>{detail.slice(0, 40)}</Badge>}
        {Boolean(result.cardErrors) && <Badge tone="warning">Invalid</Badge>}
        <span className="muted small clip grow">
          {formatTime(result.trace.startedAt)}
          {result.trace.signed ? '' : ' · unsigned'}
        </span>
        <CopyButton text={() => asText(result)}>Copy as text</CopyButton>
        <Button small icon={Download} onClick={() => saveFile(harFileName(result), asHar(result, version))}>
          Export HAR
        </Button>
        <Button
          small
          icon={view.savedId ? Check : Bookmark}
          // A disabled button would drop the keyboard's focus.
          aria-disabled={view.savedId !== undefined}
          onClick={() => view.savedId === undefined && save.run()}
        >
          {view.savedId ? 'Saved' : 'Save'}
        </Button>
      </div>
      <p className="sentence wrap" role="status">
        {sentence}
      </p>
      {steps.length > 0 && (
        <div className="muted wrap">
          <strong>{heading}</strong>{' '}
          {steps.length === 1 ? (
            steps[0]
          ) : (
            <ol className="steps">
              {steps.map((step) => (
                <li key={step}>{step}</li>
              ))}
            </ol>
          )}
        </div>
      )}
      <Notices tone="info" texts={caveats} />
      {instead && (
        <div className="row">
          <Button small icon={ScanSearch} onClick={() => startProbe(instead)}>
            Probe {instead}
          </Button>
        </div>
      )}
    </section>
  );
}
