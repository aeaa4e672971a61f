import { skipToken, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { PARTLY_READ, type CaseDraft } from '../../../shared/desk/cases';
import { api } from '../../api/connection';
import { ONCE, queries } from '../../api/queries';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { DropZone, Field } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { useFileDrop } from '../../components/use-file-drop';
import { useSettled } from '../../components/use-settled';
import { CaseChooser } from './CaseChooser';

export function NewCase(): ReactNode {
  const [text, setText] = useDraft('case-email', '');
  const [file, setFile] = useState<File>();
  useFileDrop(setFile);
  // Pasting moves on to the choice, and typing does not.
  const [wasPasted, setPasted] = useState(false);
  const isWhole = wasPasted || file !== undefined;
  const settled = useSettled(text, 300);
  const source = file ? `${file.name} ${file.size} ${file.lastModified}` : settled;
  const { data: proposal, error } = useQuery(
    queries.cases.propose.queryOptions({
      input: file ?? (settled.trim() ? new File([settled], 'pasted') : skipToken),
      queryKey: ['proposal', source],
      ...ONCE,
    }),
  );
  const [kept, keep] = useDraft('case-corrections', { source });
  const corrections = kept.source === source ? kept : { source };
  const doubts = [
    !corrections.receivedOn &&
      !proposal?.isDated &&
      "It has no date that can be read, so today's date is used.",
    proposal?.isPartial && PARTLY_READ,
  ];

  function replaceWith(words: string | null): void {
    if (words === null || words.length <= text.length + 1) setPasted(false);
    setFile(undefined);
    setText(words);
  }

  async function open(draft: CaseDraft): Promise<void> {
    const { id } = await api.cases.open(draft);
    keep(null);
    replaceWith(null);
    go('desk', 'cases', id);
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
        {!(proposal && isWhole) && (
          <Field
            label="The email"
            rows={proposal ? 2 : 7}
            placeholder="Paste it here, with its From, Date and Subject lines if you have them."
            value={text}
            onChange={replaceWith}
          />
        )}
        {proposal ? (
          <CaseChooser
            key={source}
            draft={proposal}
            corrections={corrections}
            onCorrect={(change) => keep({ ...corrections, ...change })}
            onSubmit={open}
            verb="Create the case"
            disabled={text !== settled}
            takesFocus={isWhole}
            notice={doubts.filter(Boolean).join(' ')}
          />
        ) : (
          <DropZone title="Or drop an .eml file here" onFile={setFile} />
        )}
        <ErrorNotice error={error} />
      </div>
    </Panel>
  );
}
