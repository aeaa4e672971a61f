import { refreshQueries } from '../api/client';
import type { Drafts } from '../app/drafts';
import { clearSavedDraft, useDraft } from '../app/drafts';
import { useAction, type Action } from './actions';
import { bindFields, type Bind } from './fields';

type FormKey = 'identity' | 'network' | 'agent' | 'grant' | `opt-out ${string}` | `publisher ${string}`;

interface SavedFormOptions<Key extends FormKey> {
  draft: Key;
  saved: Required<Drafts[Key]>;
  write: (form: { edits: Drafts[Key]; values: Required<Drafts[Key]> }) => Promise<unknown>;
  onSaved?: () => void;
}

/** A form over saved values. Only what was typed is kept, so that the other fields follow a change made elsewhere. */
export function useSavedForm<Key extends FormKey>({
  draft,
  saved,
  write,
  onSaved,
}: SavedFormOptions<Key>): {
  values: Required<Drafts[Key]>;
  bind: Bind<Required<Drafts[Key]>>;
  save: Action<[]>;
} {
  const [edits, setEdits] = useDraft(draft, {});
  const values = { ...saved, ...edits };
  const save = useAction(async () => {
    await write({ edits, values });
    await refreshQueries();
    clearSavedDraft(draft, edits);
    onSaved?.();
  }, 'form');
  return { values, bind: bindFields(values, (change) => setEdits({ ...edits, ...change })), save };
}
