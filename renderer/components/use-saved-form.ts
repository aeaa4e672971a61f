import { refreshQueries } from '../api/queries';
import { useAction, type Action } from '../api/use-action';
import { useDraft } from '../app/drafts';
import { bindFields, type Bind } from './fields';

interface SavedFormOptions<Values> {
  draft: string;
  saved: Values;
  write: (edits: Partial<Values>) => Promise<unknown>;
  onSaved?: () => void;
}

/** A form over saved values. Only what was typed is kept, so that the other fields follow a change made elsewhere. */
export function useSavedForm<Values>({ draft, saved, write, onSaved }: SavedFormOptions<Values>): {
  values: Values;
  bind: Bind<Values>;
  save: Action<[]>;
} {
  const [edits, setEdits] = useDraft<Partial<Values>>(draft, {});
  const values = { ...saved, ...edits };
  const save = useAction(async () => {
    await write(edits);
    await refreshQueries();
    setEdits(null);
    onSaved?.();
  }, 'form');
  return { values, bind: bindFields(values, (change) => setEdits({ ...edits, ...change })), save };
}
