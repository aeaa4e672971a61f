import { useState, type ReactNode } from 'react';
import type { CaseKind } from '../../../shared/cases';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { DropZone, Field, Form, Select } from '../../components/fields';
import { Panel } from '../../components/layout';
import { splitNames } from '../../components/split-names';
import { ErrorNotice } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { KIND_OPTIONS, SenderWarning } from './case-fields';

export function NewCase(): ReactNode {
  const [text, setText] = useDraft('case-email', '');
  const [file, setFile] = useState<File>();
  const [corrections, setCorrections] = useState<{ kind?: CaseKind; domains?: string; sender?: string }>({});
  const settled = useSettled(text, 300);
  const source = file ? [file.name, file.size, file.lastModified] : settled.trim() || null;
  const proposal = useQuery(() => api.cases.propose(file ?? new File([settled], 'pasted')), source, {
    once: true,
  });
  const draft = proposal.data;
  const {
    kind = draft?.kind ?? 'opt-out',
    domains = draft?.domains.join(', ') ?? '',
    sender = draft?.sender ?? '',
  } = corrections;

  const open = useAction(async () => {
    if (!draft) return;
    const { id } = await api.cases.open({
      ...draft,
      kind,
      domains: splitNames(domains),
      sender: sender.trim() || null,
    });
    setText(null);
    go('desk', 'cases', id);
  }, 'form');

  return (
    <Panel title="New case">
      <Form className="stack scroll" onSubmit={open.run}>
        <Field
          label="The email"
          rows={7}
          placeholder="Paste it here, with its From and Subject lines if you have them."
          value={file ? (draft?.message ?? '') : text}
          onChange={(value) => {
            setFile(undefined);
            setText(value);
          }}
        />
        {draft ? (
          <>
            <div className="fields">
              <Select
                label="Kind"
                options={KIND_OPTIONS}
                value={kind}
                onChange={(value) => setCorrections({ ...corrections, kind: value })}
              />
              <Field
                label="Sender"
                value={sender}
                onChange={(value) => setCorrections({ ...corrections, sender: value })}
              />
            </div>
            <Field
              label="Domains"
              hint="Proposed from the email. Correct them if need be."
              value={domains}
              onChange={(value) => setCorrections({ ...corrections, domains: value })}
            />
            {corrections.domains === undefined && <SenderWarning {...draft} />}
            <div className="row">
              <Button
                type="submit"
                look="primary"
                disabled={proposal.isLoading || text !== settled}
                isBusy={open.isBusy}
              >
                Open the case
              </Button>
            </div>
          </>
        ) : (
          <DropZone title="Or drop an .eml file here" onFile={setFile} />
        )}
        <ErrorNotice error={open.error ?? proposal.error} />
      </Form>
    </Panel>
  );
}
