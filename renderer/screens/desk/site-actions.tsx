// What a look-up and a case both show of a site, and what both can do with it.
import { useQuery } from '@tanstack/react-query';
import { Globe, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { receiptLines, removalFacts, type Fact, type FactLine } from '../../../shared/desk/descriptions';
import type { Receipt } from '../../../shared/desk/desk';
import { describeRemovalProgress } from '../../../shared/settings/backups';
import { api, ONCE, queries } from '../../api/client';
import { useLive } from '../../app/app-store';
import { setDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button, ExportButton, useAction } from '../../components/actions';
import { Facts } from '../../components/data';
import { Confirm, openDialog, Report } from '../../components/dialogs';
import { Checkbox } from '../../components/fields';
import { Loaded, Notice } from '../../components/states';
import { showCards } from '../cards/card-filters';
import { openSavedProbe } from '../probe/probe-store';
import { proposeVisit } from '../visits/NewVisit';

/** With a case, what is done goes into its history. */
interface Site {
  name: string;
  caseId?: number;
}

async function openSubject(subject: NonNullable<FactLine['subject']>): Promise<void> {
  if (subject.kind === 'card')
    showCards(subject.card.crawlId, {}, { search: subject.card.domain, selectedId: subject.card.id });
  else if (subject.kind === 'probe') await openSavedProbe(subject.id);
  else if (subject.kind === 'visit') go('visits', 'log', subject.id);
  else go('desk', 'cases', subject.id);
}

export function Described({ facts }: { facts: readonly Fact[] }): ReactNode {
  const open = useAction(openSubject);
  const lineOf = ({ subject, text }: FactLine, index: number): ReactNode => (
    <div key={index}>
      {subject && (
        <button type="button" className="link" onClick={() => open.run(subject)}>
          {subject.name}
        </button>
      )}
      {subject ? <span className="muted"> · {text}</span> : text}
    </div>
  );
  const none = <span className="muted">None</span>;
  return (
    <Facts facts={facts.map(([label, lines]) => [label, lines.length > 0 ? lines.map(lineOf) : none])} />
  );
}

export function lookUp(entry: string): void {
  setDraft('look-up-text', entry);
  setDraft('look-up', entry);
  go('desk', 'look-up');
}

export function ExportSiteButton({ name, caseId }: Site): ReactNode {
  return (
    <ExportButton
      small
      title="Save all that this data folder holds for it, as one file to attach"
      file={`${name.replace(/[^\w.-]+/g, '-')}.json`}
      of={() => api.desk.exportSite({ name, caseId })}
    >
      Export its data
    </ExportButton>
  );
}

export function VisitButton({ domain, isOptedOut }: { domain: string; isOptedOut: boolean }): ReactNode {
  return (
    <Button
      small
      icon={Globe}
      disabled={isOptedOut}
      title={
        isOptedOut
          ? 'This site has opted out, which also blocks visits'
          : 'Open its contact page in a browser that identifies itself and obeys robots.txt'
      }
      onClick={() => proposeVisit(`https://${domain}/contact`)}
    >
      Visit…
    </Button>
  );
}

export function RemoveButton(site: Site): ReactNode {
  return (
    <Button small icon={Trash2} onClick={() => openDialog(<RemovalDialog {...site} />)}>
      Remove its data…
    </Button>
  );
}

/** A preview, a confirmation, and then the receipt. */
function RemovalDialog({ name, caseId }: Site): ReactNode {
  const preview = useQuery(queries.desk.previewRemoval.queryOptions({ input: name, ...ONCE }));
  const [optOut, setOptOut] = useState(true);
  return (
    <Confirm
      title={`Remove the stored data of ${name}?`}
      verb="Remove permanently"
      disabled={!preview.data}
      onConfirm={() => api.desk.remove({ name, optOut, caseId })}
      showResult={(receipt) => <Receipts receipts={[receipt]} />}
    >
      <Loaded query={preview}>{(held) => <Described facts={removalFacts(held)} />}</Loaded>
      <Checkbox checked={optOut} onChange={setOptOut}>
        Also add it to the opt-out list, so that it gets no more requests
      </Checkbox>
      <RemovalProgress />
    </Confirm>
  );
}

export function RemovalProgress(): ReactNode {
  const progress = useLive((live) => live.removalProgress);
  return (
    progress && (
      <p className="muted" role="status">
        {describeRemovalProgress(progress)}
      </p>
    )
  );
}

export function Receipts({ receipts }: { receipts: Receipt[] }): ReactNode {
  const lines = receipts.flatMap((receipt) => ['', ...receiptLines(receipt)]).slice(1);
  const served = receipts.length === 1 ? receipts[0]?.name : 'these sites';
  return (
    <Report title="Receipt" label="The receipt" lines={lines}>
      {receipts.some(({ problems }) => problems.length > 0) ? (
        <Notice tone="problem">The removal is not complete.</Notice>
      ) : (
        <Notice tone="ok">All content from {served} has been deleted from this data folder.</Notice>
      )}
    </Report>
  );
}
