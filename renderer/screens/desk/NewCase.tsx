import { skipToken, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { ONCE, queries } from '../../api/queries';
import { useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { DropZone, Field } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { useFileDrop } from '../../components/use-file-drop';
import { useSettled } from '../../components/use-settled';
import { CaseProposalForm } from './CaseProposalForm';

export function NewCase(): ReactNode {
  const [text, setText] = useDraft('case-email', '');
  const [file, setFile] = useState<File>();
  useFileDrop(setFile);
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
      <div className="stack scroll">
        <Field
          label="The email"
          rows={proposal.data ? 5 : 7}
          placeholder="Paste it here, with its From, Date and Subject lines if you have them."
          value={file ? (proposal.data?.message ?? '') : text}
          onChange={replaceWith}
        />
        {proposal.data ? (
          <CaseProposalForm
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
