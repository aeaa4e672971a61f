import { Bookmark, Check, Download, LoaderCircle } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatTime } from '../../../shared/format';
import { OUTCOME_COLOURS } from '../../../shared/outcome-colours';
import { decidingRequest, requestsOf, servedCardText, type ProbeResult } from '../../../shared/trace';
import { verdictOf } from '../../../shared/verdict';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useInfo } from '../../app/app-store';
import { Button, CopyButton } from '../../components/Button';
import { Badge, OutcomeTag } from '../../components/data';
import { Panel, Tabs } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { CardOverview } from '../cards/CardOverview';
import { CardValidation } from '../cards/CardValidation';
import { CertificateDetail } from './CertificateDetail';
import { useProbeView } from './probe-store';
import { RequestDetail } from './RequestDetail';
import { RobotsDetail } from './RobotsDetail';
import { asHar } from './trace-export';
import { Waterfall } from './Waterfall';

export function ProbeReport({ result }: { result: ProbeResult }): ReactNode {
  const [{ startedAt }] = useProbeView();
  const [chosen, setChosen] = useState<number>();
  const { trace, card, done } = result;
  const requests = requestsOf(trace);
  const deciding = decidingRequest(trace) ?? requests.at(-1);
  const selected = requests.find((request) => request === trace.entries[chosen ?? -1]) ?? deciding;
  const secured = requests.filter(({ tls }) => tls?.chain.length);
  const served = servedCardText(result);
  const firstTab = card ? 'Card' : result.detail === 'rules' ? 'robots.txt' : 'Request';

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
            initial={chosen === undefined ? firstTab : 'Request'}
            tabs={{
              Request: <RequestDetail request={selected} />,
              Card: card && <CardOverview facts={card} body={served ?? ''} />,
              Validation: served !== null && <CardValidation text={served} />,
              'robots.txt': trace.robots.length > 0 && <RobotsDetail trace={trace} />,
              Certificate: secured.length > 0 && <CertificateDetail requests={secured} />,
            }}
          />
        </Panel>
      )}
    </>
  );
}

function VerdictPanel({ result }: { result: ProbeResult }): ReactNode {
  const { version } = useInfo();
  const [view, setView] = useProbeView();
  const { sentence, advice } = verdictOf(result);
  const save = useAction(async () =>
    setView({ ...view, savedId: (await api.probes.save({ runId: view.runId ?? '' })).id }),
  );
  return (
    <section
      className="verdict stack tight"
      aria-label="Verdict"
      style={{ borderLeftColor: result.outcome ? OUTCOME_COLOURS[result.outcome] : undefined }}
    >
      <div className="row">
        <strong>
          <OutcomeTag outcome={result.outcome} />
        </strong>
        {result.detail && <Badge>{result.detail.slice(0, 40)}</Badge>}
        <span className="muted small clip grow">
          {formatTime(result.trace.startedAt)}
          {result.trace.signed ? '' : ' · unsigned'}
        </span>
        <CopyButton text={() => [sentence, advice].filter(Boolean).join('\n')}>Copy verdict</CopyButton>
        <Button
          small
          icon={Download}
          onClick={() => saveFile(`${result.domain.replace(/[^\w.-]+/g, '_')}.har`, asHar(result, version))}
        >
          Export HAR
        </Button>
        <Button
          small
          icon={view.savedId ? Check : Bookmark}
          disabled={view.savedId !== undefined}
          onClick={() => save.run()}
        >
          {view.savedId ? 'Saved' : 'Save'}
        </Button>
      </div>
      <p className="sentence wrap" role="status">
        {sentence}
      </p>
      {advice && (
        <p className="muted wrap">
          <strong>For the site's owner:</strong> {advice}
        </p>
      )}
    </section>
  );
}
