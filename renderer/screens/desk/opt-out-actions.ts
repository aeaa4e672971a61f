import type { OptOutRequest } from '../../../shared/api/desk';
import { plural } from '../../../shared/basics/format';
import type { OptOutChange } from '../../../shared/desk/opt-outs';
import { api } from '../../api/client';
import { toast } from '../../components/toasts';

/** Adds entries, and offers to undo exactly what that changed. */
export async function addOptOuts(requests: OptOutRequest[]): Promise<OptOutChange[]> {
  const changes = await api.optOuts.add(requests);
  const made = changes.filter((change) => change.kind === 'add' || change.kind === 'widen');
  const undo = (): Promise<unknown> =>
    api.optOuts.takeBack(
      made.map((change) => ({
        name: change.optOut.name,
        before: change.kind === 'widen' ? change.before : undefined,
      })),
    );
  if (made.length === 0) toast('The opt-out was renewed.');
  else
    toast(`Opted out ${made.length === 1 ? made[0]?.optOut.name : plural(made.length, 'name')}.`, { undo });
  return changes;
}

export async function deleteOptOut(name: string): Promise<void> {
  const deleted = await api.optOuts.delete([name]);
  toast(`Deleted the opt-out for ${deleted[0]?.name}.`, { undo: () => api.optOuts.put(deleted) });
}
