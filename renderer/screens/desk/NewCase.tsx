import { skipToken, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { PARTLY_READ, type CaseProposal } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { ONCE, queries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { DropZone, Field } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { useFileDrop } from '../../components/use-file-drop';
import { useSettled } from '../../components/use-settled';
import { CaseChooser, domainsOf } from './CaseChooser';

export function NewCase(): ReactNode {
  const [text, setText] = useDraft('case-email', '');
  const [file, setFile] = useState<File>();
  useFileDrop(setFile);
  // Pasting moves on to the choice, and typing does not.
  const [wasPasted, setPasted] = useState(false);
  const isWhole = wasPasted || file !== undefined;
  const settled = useSettled(text, 300);
  const source = file ? `${file.name} ${file.size} ${file.lastModified}` : settled;
  const proposal = useQuery(
    queries.cases.propose.queryOptions({
      input: file ?? (settled.trim() ? new File([settled], 'pasted') : skipToken),
      queryKey: ['proposal', source],
      ...ONCE,
    }),
  );
  function replaceWith(words: string | null): void {
    if (words === null || words.length <= text.length + 1) setPasted(false);
    setFile(undefined);
    setText(words);
  }

  return (
    <Panel
      title="New case"
      actions={
        (file ?? text) && (
          <Button small onClick={() => replaceWith(null)}>
            Start again
          </Button>
        )
      }
    >
      <div
        className="stack new-case"
        onPaste={(event) => event.target instanceof HTMLTextAreaElement && setPasted(true)}
      >
        {!(proposal.data && isWhole) && (
          <Field
            label="The email"
            rows={proposal.data ? 2 : 7}
            placeholder="Paste it here, with its From, Date and Subject lines if you have them."
            value={text}
            onChange={replaceWith}
          />
        )}
        {proposal.data ? (
          <Proposal
            key={source}
            takesFocus={isWhole}
            source={source}
            proposal={proposal.data}
            isCurrent={text === settled}
            onOpened={() => replaceWith(null)}
          />
        ) : (
          <DropZone title="Or drop an .eml file here" onFile={setFile} />
        )}
        <ErrorNotice error={proposal.error} />
      </div>
    </Panel>
  );
}

interface ProposalProps {
  source: string;
  proposal: CaseProposal;
  isCurrent: boolean;
  takesFocus: boolean;
  onOpened: () => void;
}

function Proposal({ source, proposal, isCurrent, takesFocus, onOpened }: ProposalProps): ReactNode {
  const [kept, keep] = useDraft('case-corrections', { source });
  const corrections = kept.source === source ? kept : { source };
  const { subject, message, kind, domains, sender, receivedOn } = proposal;
  const choice = { kind, ticked: domains, others: '', sender: sender ?? '', receivedOn, ...corrections };
  const open = useAction(async () => {
    const { id } = await api.cases.open({ ...choice, subject, message, domains: domainsOf(choice) });
    keep(null);
    onOpened();
    go('desk', 'cases', id);
  }, 'form');
  const doubts = [
    !corrections.receivedOn &&
      !proposal.isDated &&
      "It has no date that can be read, so today's date is used.",
    proposal.isPartial && PARTLY_READ,
  ];
  return (
    <CaseChooser
      email={proposal}
      choice={choice}
      onChange={(change) => keep({ ...corrections, ...change })}
      action={open}
      verb="Create the case"
      disabled={!isCurrent}
      takesFocus={takesFocus}
      notice={doubts.filter(Boolean).join(' ')}
    />
  );
}
