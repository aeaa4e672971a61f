import { BellOff, Search, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { CaseFile } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Badge, Facts } from '../../components/data';
import { Notice } from '../../components/states';
import { SenderWarning } from './case-fields';
import { lookUp } from './look-up';
import { RemovalDialog } from './RemovalDialog';
import { VisitButton } from './VisitButton';

export function CaseRequest({ file }: { file: CaseFile }): ReactNode {
  const { id, domains, notOptedOut, sender, subject, receivedOn, dueOn, isOverdue, message } = file;
  const [removing, setRemoving] = useState<string>();
  const optOut = useAction(() => api.cases.optOut({ id }));
  return (
    <div className="stack">
      <SenderWarning {...file} />
      {domains.length === 0 && (
        <Notice tone="info">
          The email names no domain. Add one with the pencil above, or ask in the reply.
        </Notice>
      )}
      {domains.map((domain) => (
        <div key={domain} className="row case-domain">
          <strong className="clip">{domain}</strong>
          {!notOptedOut.includes(domain) && <Badge tone="ok">Opted out</Badge>}
          <span className="push" />
          <Button small icon={Search} onClick={() => lookUp(domain)}>
            Look up
          </Button>
          <VisitButton domain={domain} isOptedOut={!notOptedOut.includes(domain)} />
          <Button small icon={Trash2} onClick={() => setRemoving(domain)}>
            Remove its data…
          </Button>
        </div>
      ))}
      {notOptedOut.length > 0 && (
        <div className="row">
          <Button icon={BellOff} isBusy={optOut.isBusy} onClick={() => optOut.run()}>
            Opt out {notOptedOut.length === 1 ? notOptedOut[0] : `${notOptedOut.length} domains`}
          </Button>
        </div>
      )}
      <Facts
        facts={[
          ['From', sender],
          ['Subject', subject || null],
          ['Received', receivedOn],
          [
            'Due',
            <>
              {dueOn} {isOverdue && <Badge tone="problem">Overdue</Badge>}
            </>,
          ],
        ]}
      />
      <p className="email wrap">{message}</p>
      {removing && <RemovalDialog name={removing} caseId={id} onClose={() => setRemoving(undefined)} />}
    </div>
  );
}
