import { Bookmark, Check, Download, ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatTime } from '../../../shared/basics/format';
import { OUTCOME_COLOURS } from '../../../shared/census/outcomes';
import { leadOf, type ProbeResult } from '../../../shared/probes/trace';
import { asHar, asText, harFileName } from '../../../shared/probes/trace-export';
import { verdictOf } from '../../../shared/probes/verdict';
import { api, useAction } from '../../api/client';
import { useInfo } from '../../app/app-store';
import { Button, CopyButton, saveFile } from '../../components/Button';
import { Badge, OutcomeTag } from '../../components/data';
import { Notice } from '../../components/states';
import { startProbe, useProbeView } from './probe-store';

export function VerdictPanel({ result }: { result: ProbeResult }): ReactNode {
  const { version } = useInfo();
  const [view, setView] = useProbeView();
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
      {caveats.map((caveat) => (
        <Notice key={caveat} tone="info">
          {caveat}
        </Notice>
      ))}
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
