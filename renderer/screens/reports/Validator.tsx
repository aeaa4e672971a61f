import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes } from '../../../shared/basics/format';
import {
  MAX_CARD_FILE_BYTES,
  cardInFile,
  type CardSource,
  type Position,
} from '../../../shared/cards/validation';
import { useAction } from '../../components/actions';
import { useDraft } from '../../app/drafts';
import { DropZone, Field } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { CardValidation } from '../cards/CardValidation';

const EMPTY: CardSource = { text: '', wrappings: [] };

/** Selects the rest of the line. A text area scrolls to its caret when it gains the focus, and not to a selection. */
function moveTo({ line, column }: Position): void {
  const editor = document.querySelector<HTMLTextAreaElement>('.validator textarea');
  if (!editor) return;
  const lines = editor.value.split('\n', line);
  const end = lines.join('\n').length;
  const start = end - (lines.at(-1)?.length ?? 0) + column - 1;
  editor.setSelectionRange(start, start);
  editor.focus();
  editor.setSelectionRange(start, Math.min(end, start + 200));
}

export function Validator(): ReactNode {
  const [source, setSource] = useDraft('validator', EMPTY);
  const settled = useSettled(source, 300);
  const read = useAction(async (file: File) => {
    if (file.size > MAX_CARD_FILE_BYTES)
      throw new Error(`${file.name} is over the limit of ${formatBytes(MAX_CARD_FILE_BYTES)}.`);
    setSource(cardInFile(new Uint8Array(await file.arrayBuffer())));
  });
  return (
    <div className="split validator">
      <Panel>
        <Field
          label="An Agent Card"
          rows={8}
          mono
          placeholder="Paste its JSON here."
          value={source.text}
          onChange={(text) => setSource({ text, wrappings: [] })}
        />
        <DropZone title="Or drop a file here" onFile={read.run} />
      </Panel>
      <Panel title="Findings">
        {settled.text.trim() ? (
          <div className="scroll" tabIndex={0} role="group" aria-label="The list of findings">
            <CardValidation {...settled} onChoose={moveTo} />
          </div>
        ) : (
          <Empty icon={ListChecks} title="Nothing to check yet">
            A card is checked against A2A v1.0 or v0.3 as you type. For a live site, probe it.
          </Empty>
        )}
      </Panel>
    </div>
  );
}
