import { plural } from '../../../shared/format';
import type { OptOutChange, OptOutRequest } from '../../../shared/opt-outs';
import { api } from '../../api/connection';
import { toast } from '../../components/toasts';
import { effectiveChanges } from './ChangeList';

/** Adds entries, and offers to undo exactly what that changed. */
export async function addOptOuts(requests: OptOutRequest[]): Promise<OptOutChange[]> {
  const changes = await api.optOuts.add(requests);
  const made = effectiveChanges(changes);
  async function undo(): Promise<void> {
    await api.optOuts.put(made.flatMap((change) => (change.kind === 'widen' ? change.before : [])));
    await api.optOuts.delete(made.flatMap((change) => (change.kind === 'add' ? change.optOut.name : [])));
  }
  toast(`Opted out ${made.length === 1 ? made[0]?.optOut.name : plural(made.length, 'name')}.`, { undo });
  return changes;
}
