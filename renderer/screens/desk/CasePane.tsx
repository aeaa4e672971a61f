import { BellOff, Pencil, Search, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { CASE_KIND_LABELS, type CaseFile, type CaseState } from '../../../shared/desk';
import { formatTime } from '../../../shared/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/Confirm';
import { Badge, Facts } from '../../components/data';
import { Field, Form, Segmented, Select } from '../../components/fields';
import { Panel, Tabs } from '../../components/layout';
import { Loaded, Notice } from '../../components/states';
import { KIND_OPTIONS, SenderWarning, splitNames } from './case-fields';
import { CaseReply } from './CaseReply';
import { lookUp } from './look-up';
import { RemovalDialog } from './RemovalDialog';
import { SignatureCheck } from './SignatureCheck';

const STATES: [CaseState, string][] = [
  ['open', 'Open'],
  ['waiting', 'Waiting'],
  ['closed', 'Closed'],
];

export function CasePane({ id }: { id: number }): ReactNode {
  const found = useQuery(() => api.cases.get({ id }), [id]);
  const setState = useAction((state: CaseState) => api.cases.change({ id, state }));
  const [isEditing, setEditing] = useState(false);
  return (
    <Loaded query={found}>
      {(file) => (
        <Panel
          flush
          title={`Case ${id}: ${CASE_KIND_LABELS[file.kind]}`}
          actions={
            <>
              <Button
                small
                look="quiet"
                icon={Pencil}
                aria-label="Edit the kind and the domains"
                onClick={() => setEditing(true)}
              />
              <Segmented label="State" value={file.state} options={STATES} onChange={setState.run} />
            </>
          }
        >
          <Tabs
            label="Parts of the case"
            tabs={{
              Request: <Request file={file} />,
              'Was this us?': <SignatureCheck caseId={id} email={file.message} host={file.domains[0]} />,
              Reply: <CaseReply file={file} />,
              'Notes and history': <History file={file} />,
            }}
          />
          {isEditing && <EditCase file={file} onClose={() => setEditing(false)} />}
        </Panel>
      )}
    </Loaded>
  );
}

function Request({ file }: { file: CaseFile }): ReactNode {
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
          <Button small icon={Trash2} onClick={() => setRemoving(domain)}>
            Remove…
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

function History({ file: { id, history } }: { file: CaseFile }): ReactNode {
  const [text, setText] = useDraft(`note-${id}`, '');
  const add = useAction(() => api.cases.addNote({ id, text }).then(() => setText(null)));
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

function EditCase({ file, onClose }: { file: CaseFile; onClose: () => void }): ReactNode {
  const [kind, setKind] = useState(file.kind);
  const [domains, setDomains] = useState(file.domains.join(', '));
  return (
    <Confirm
      title={`Edit case ${file.id}`}
      look="primary"
      verb="Save"
      onClose={onClose}
      onConfirm={() => api.cases.change({ id: file.id, kind, domains: splitNames(domains) })}
    >
      <Select label="Kind" options={KIND_OPTIONS} value={kind} onChange={setKind} />
      <Field label="Domains" value={domains} onChange={setDomains} />
    </Confirm>
  );
}
