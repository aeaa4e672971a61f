import type { ReactNode } from 'react';
import { PARTLY_READ, type CaseProposal } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import type { Corrections } from '../../app/draft-types';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { Checkbox, Field, Form, toggled } from '../../components/fields';
import { splitNames } from '../../components/split-names';
import { ErrorNotice, Notice } from '../../components/states';
import { CaseFactFields, SenderWarning } from './case-fields';

interface Props {
  source: string;
  proposal: CaseProposal;
  isCurrent: boolean;
  onOpened: () => void;
}

export function CaseProposalForm({ source, proposal, isCurrent, onOpened }: Props): ReactNode {
  const [kept, keep] = useDraft('case-corrections', { source });
  const corrections = kept.source === source ? kept : { source };
  const correct = (change: Partial<Corrections>): void => keep({ ...corrections, ...change });
  const { ticked = proposal.domains, others = '' } = corrections;
  const facts = { ...proposal, sender: proposal.sender ?? '', ...corrections };

  const open = useAction(async () => {
    const { subject, message } = proposal;
    const { id } = await api.cases.open({
      subject,
      message,
      kind: facts.kind,
      receivedOn: facts.receivedOn,
      sender: facts.sender.trim() || null,
      domains: [...ticked, ...splitNames(others)],
    });
    keep(null);
    onOpened();
    go('desk', 'cases', id);
  }, 'form');

  const doubts = [
    !corrections.kind &&
      !proposal.kindWords &&
      'Canvass could not tell what the email asks for, so choose the kind.',
    !corrections.receivedOn &&
      !proposal.isDated &&
      "It has no date that can be read, so today's date is used.",
    proposal.isPartial && PARTLY_READ,
  ].filter(Boolean);
  return (
    <Form onSubmit={open.run}>
      <CaseFactFields facts={facts} onChange={correct} />
      {!corrections.kind && proposal.kindWords && (
        <p className="muted small wrap">The kind of request was detected from “{proposal.kindWords}”</p>
      )}
      {doubts.length > 0 && <Notice tone="info">{doubts.join(' ')}</Notice>}
      {proposal.names.length > 0 && (
        <fieldset className="proposed-names">
          <legend>Domains in the email</legend>
          {proposal.names.map(({ name, words }) => (
            <div key={name}>
              <Checkbox
                checked={ticked.includes(name)}
                onChange={(isOn) => correct({ ticked: toggled(ticked, name, isOn) })}
              >
                <strong className="wrap">{name}</strong>
              </Checkbox>
              <span className="muted small wrap">“{words}”</span>
            </div>
          ))}
        </fieldset>
      )}
      <Field
        label={proposal.names.length > 0 ? 'Other domains' : 'Domains'}
        placeholder={proposal.names.length > 0 ? 'Domains that are not listed above' : 'The email names none'}
        value={others}
        onChange={(value) => correct({ others: value })}
      />
      {corrections.sender === undefined && (
        <SenderWarning
          sender={proposal.sender}
          strangers={proposal.strangers.filter((name) => ticked.includes(name))}
        />
      )}
      <ErrorNotice error={open.error} />
      <div className="row case-submit">
        <Button type="submit" look="primary" disabled={!isCurrent} isBusy={open.isBusy}>
          Create the case
        </Button>
      </div>
    </Form>
  );
}
