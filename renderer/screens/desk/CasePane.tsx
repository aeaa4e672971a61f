import { useQuery } from '@tanstack/react-query';
import { BellOff, Check, Mail, Pencil, ScanSearch, Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { messageOf } from '../../../shared/basics/errors';
import { formatTime } from '../../../shared/basics/format';
import type { CaseFile, CaseState, EditedReply } from '../../../shared/desk/cases';
import { CASE_KIND_LABELS, CASE_STATE_LABELS, mailtoOf } from '../../../shared/desk/cases';
import { caseFacts } from '../../../shared/desk/descriptions';
import { isNetworkName } from '../../../shared/desk/opt-outs';
import { api, queries } from '../../api/client';
import { useInfo } from '../../app/app-store';
import { clearSavedDraft, useDraft } from '../../app/drafts';
import { ActionButton, Button, CopyButton, useAction } from '../../components/actions';
import { Badge } from '../../components/data';
import { Confirm, openDialog } from '../../components/dialogs';
import { Field, Form, Segmented } from '../../components/fields';
import { Panel, Tabs } from '../../components/layout';
import { Loaded, Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { EditCase, SenderWarning } from './CaseEditor';
import { SignatureCheck } from './SignatureCheck';
import { Described, ExportSiteButton, lookUp, RemoveButton, VisitButton } from './site-actions';

export function CasePane({ id }: { id: number }): ReactNode {
  const found = useQuery(queries.cases.get.queryOptions({ input: { id } }));
  const [isEditing, setEditing] = useState(false);
  return (
    <Loaded query={found}>
      {(file) =>
        isEditing ? (
          <EditCase file={file} onClose={() => setEditing(false)} />
        ) : (
          <CaseTabs file={file} onEdit={() => setEditing(true)} />
        )
      }
    </Loaded>
  );
}

function confirmClosing({ id, kind }: CaseFile, unfinished: string): void {
  const [undone, consequence] =
    kind === 'removal'
      ? ['a removal', 'Anything that is stored from there is kept.']
      : ['an opt-out', 'Later crawls will still send requests there.'];
  openDialog(
    <Confirm
      title={`Close the case without ${undone}?`}
      verb="Close it anyway"
      onConfirm={() => api.cases.change({ id, state: 'closed', withoutOptOut: true, withoutRemoval: true })}
    >
      <p>
        {unfinished} {consequence}
      </p>
    </Confirm>,
  );
}

function CaseTabs({ file, onEdit }: { file: CaseFile; onEdit: () => void }): ReactNode {
  const { id, kind, state, message } = file;
  const setState = useAction(async (next: CaseState) => {
    const unfinished = next === 'closed' && (await api.cases.get({ id })).unfinished;
    if (unfinished) confirmClosing(file, unfinished);
    else await api.cases.change({ id, state: next });
  });
  const actions = (
    <>
      <Button small look="quiet" icon={Pencil} aria-label="Edit the case" onClick={onEdit} />
      <Segmented label="State" value={state} options={CASE_STATE_LABELS} onChange={setState.run} />
    </>
  );
  return (
    <Panel flush title={`Case ${id}: ${CASE_KIND_LABELS[kind]}`} actions={actions}>
      <Tabs
        label="Parts of the case"
        tabs={{
          Request: <CaseRequest file={file} onEdit={onEdit} />,
          'Was this us?': <SignatureCheck caseId={id} email={message} />,
          Reply: <CaseReply file={file} onClose={() => setState.run('closed')} />,
          'Notes and history': <CaseHistory file={file} />,
        }}
      />
    </Panel>
  );
}

function CaseRequest({ file, onEdit }: { file: CaseFile; onEdit: () => void }): ReactNode {
  const { id, kind, history, domains, notOptedOut, sender, message } = file;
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
          <div key={domain} className="row flow outlined case-domain">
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
                    <ActionButton small icon={ScanSearch} run={() => api.cases.probe({ id, domain })}>
                      Probe it now
                    </ActionButton>
                  )}
                  {kind === 'access' && <ExportSiteButton name={domain} caseId={id} />}
                  {kind !== 'recheck' && kind !== 'access' && <RemoveButton name={domain} caseId={id} />}
                </>
              )}
            </div>
            {probed && <p className="muted small wrap">{probed.text}</p>}
          </div>
        );
      })}
      {kind === 'access' && sender && (
        <div className="row flow outlined case-domain">
          <strong className="clip">{sender}</strong>
          <span className="push" />
          <Button small icon={Search} onClick={() => lookUp(sender)}>
            Search for this address
          </Button>
        </div>
      )}
      {notOptedOut.length > 0 && (
        <div className="row">
          <ActionButton icon={BellOff} run={() => api.cases.optOut({ id })}>
            Opt out {notOptedOut.length === 1 ? notOptedOut[0] : `all ${notOptedOut.length}`}
          </ActionButton>
        </div>
      )}
      <Described facts={caseFacts(file)} />
      <p className="email wrap" dir="auto">
        {message}
      </p>
    </div>
  );
}

function CaseReply({ file, onClose }: { file: CaseFile; onClose: () => void }): ReactNode {
  const { id, state, reply, editedReply } = file;
  const { isDesktop } = useInfo();
  // What is typed shows at once, and is stored with the case as it changes.
  const [typed, setTyped] = useDraft(`reply-${id}`, undefined);
  const latest = typed ?? editedReply;
  const edit = latest?.body === latest?.of ? null : latest;
  function setEdit(next: EditedReply | null): void {
    setTyped(next ?? { of: reply.body, body: reply.body });
    api.cases
      .saveReply({ id, reply: next })
      .catch((error: unknown) => toast(`The edit was not saved. ${messageOf(error)}`, { tone: 'problem' }));
  }
  const body = edit?.body ?? reply.body;

  async function openMail(): Promise<void> {
    if (!isDesktop) location.assign(mailtoOf({ ...reply, body }));
    else if (await api.cases.openReply({ id, body }))
      toast('The reply is too long for a mail link. It is copied, so paste it in.');
  }
  return (
    <div className="stack">
      {edit && edit.of !== reply.body && (
        <Notice tone="warning" action={{ label: 'Use the new draft', run: () => setEdit(null) }}>
          The facts have changed since you edited this.
        </Notice>
      )}
      <Field
        label={`Reply${reply.to ? ` to ${reply.to}` : ''}`}
        rows={18}
        value={body}
        onChange={(value) => setEdit({ of: edit?.of ?? reply.body, body: value })}
      />
      <div className="row">
        <ActionButton look="primary" icon={Mail} run={openMail}>
          Open in the mail client
        </ActionButton>
        <CopyButton small={false} text={() => body}>
          Copy reply
        </CopyButton>
        <span className="push" />
        <Button icon={Check} disabled={state === 'closed'} onClick={onClose}>
          {state === 'closed' ? 'Closed' : 'Close the case'}
        </Button>
      </div>
    </div>
  );
}

function CaseHistory({ file: { id, history } }: { file: CaseFile }): ReactNode {
  const [text, setText] = useDraft(`note-${id}`, '');
  const add = useAction(() =>
    api.cases.addNote({ id, text }).then(() => clearSavedDraft(`note-${id}`, text)),
  );
  return (
    <div className="stack">
      <Form onSubmit={add.run}>
        <Field label="Note" required value={text} onChange={setText}>
          <Button type="submit">Add note</Button>
        </Field>
      </Form>
      <ol className="timeline">
        {history.toReversed().map(({ at, actor, text: said, action }, index) => (
          <li key={index} className="wrap">
            <span className="muted small">
              {formatTime(at)} · {actor}
              {action === 'note' ? ' noted' : ''}
            </span>
            <p>{said}</p>
          </li>
        ))}
      </ol>
    </div>
  );
}
