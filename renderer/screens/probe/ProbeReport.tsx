import { LoaderCircle } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { servedCard } from '../../../shared/probes/body-kind';
import { decidingRequest, leadOf, requestsOf, type ProbeResult } from '../../../shared/probes/trace';
import { Panel, Tabs } from '../../components/layout';
import { CardOverview } from '../cards/CardOverview';
import { CardValidation } from '../cards/CardValidation';
import { useProbeView } from './probe-store';
import { CertificateDetail, RequestDetail, RobotsDetail } from './RequestDetail';
import { VerdictPanel } from './VerdictPanel';
import { Waterfall } from './Waterfall';

function tabWithEvidence(result: ProbeResult): string {
  const { card, detail, trace } = result;
  if (card) return 'Card';
  if (servedCard(result)) return 'Validation';
  if (detail === 'rules' || trace.outranked?.detail === 'rules') return 'robots.txt';
  return detail === 'tls' && decidingRequest(trace)?.tls?.chain.length ? 'Certificate' : 'Request';
}

export function ProbeReport({ result }: { result: ProbeResult }): ReactNode {
  const [{ startedAt }] = useProbeView();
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
        <div className="verdict row muted" role="status">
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
