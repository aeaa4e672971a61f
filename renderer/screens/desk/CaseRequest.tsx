import { BellOff, ScanSearch, Search, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { CaseFile } from '../../../shared/desk/cases';
import { caseFacts } from '../../../shared/desk/descriptions';
import { isNetworkName } from '../../../shared/desk/opt-outs';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Badge } from '../../components/data';
import { Notice } from '../../components/states';
import { Described } from './Described';
import { RemovalDialog } from './RemovalDialog';
import { SenderWarning } from './SenderWarning';
import { ExportSiteButton, lookUp, VisitButton } from './site-actions';

export function CaseRequest({ file, onEdit }: { file: CaseFile; onEdit: () => void }): ReactNode {
  const { id, kind, history, domains, notOptedOut, sender, message } = file;
  const [removing, setRemoving] = useState<string>();
  const optOut = useAction(() => api.cases.optOut({ id }));
  const probe = useAction((domain: string) => api.cases.probe({ id, domain }));
  const isSorted =
    kind !== 'unsorted' && (domains.length > 0 || kind === 'abuse-report' || kind === 'access');
  return (
    <div className="stack">
      <SenderWarning {...file} />
      {!isSorted && (
        <Notice tone="info" action={{ label: 'Choose…', run: onEdit }}>
          {kind === 'unsorted'
            ? 'Nobody has chosen what this email asks for.'
            : 'No site is selected. Choose one, or ask in the reply.'}
        </Notice>
      )}
      {kind === 'abuse-report' && (
        <Notice tone="info">
          Check the ticket's time under "Was this us?". The reply then says what was running.
        </Notice>
      )}
      {domains.map((domain) => {
        const isOptedOut = !notOptedOut.includes(domain);
        const probed = history.findLast(({ action, name }) => action === 'probed' && name === domain);
        return (
          <div key={domain} className="row flow case-domain">
            <strong className="clip">{domain}</strong>
            {isOptedOut && <Badge tone="ok">Opted out</Badge>}
            <div className="row push">
              <Button small icon={Search} onClick={() => lookUp(domain)}>
                Look up
              </Button>
              {!isNetworkName(domain) && (
                <>
                  <VisitButton domain={domain} isOptedOut={isOptedOut} />
                  {kind === 'recheck' && (
                    <Button small icon={ScanSearch} isBusy={probe.isBusy} onClick={() => probe.run(domain)}>
                      Probe it now
                    </Button>
                  )}
                  {kind === 'access' && <ExportSiteButton name={domain} caseId={id} />}
                  {kind !== 'recheck' && kind !== 'access' && (
                    <Button small icon={Trash2} onClick={() => setRemoving(domain)}>
                      Remove its data…
                    </Button>
                  )}
                </>
              )}
            </div>
            {probed && <p className="muted small wrap">{probed.text}</p>}
          </div>
        );
      })}
      {kind === 'access' && sender && (
        <div className="row flow case-domain">
          <strong className="clip">{sender}</strong>
          <span className="push" />
          <Button small icon={Search} onClick={() => lookUp(sender)}>
            Search for this address
          </Button>
        </div>
      )}
      {notOptedOut.length > 0 && (
        <div className="row">
          <Button icon={BellOff} isBusy={optOut.isBusy} onClick={() => optOut.run()}>
            Opt out {notOptedOut.length === 1 ? notOptedOut[0] : `all ${notOptedOut.length}`}
          </Button>
        </div>
      )}
      <Described facts={caseFacts(file)} />
      <p className="email wrap" dir="auto">
        {message}
      </p>
      {removing && <RemovalDialog name={removing} caseId={id} onClose={() => setRemoving(undefined)} />}
    </div>
  );
}
