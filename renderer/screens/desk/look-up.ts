import { setDraft } from '../../app/drafts';
import { go } from '../../app/route';

export function lookUp(entry: string): void {
  setDraft('look-up-text', entry);
  setDraft('look-up', entry);
  go('desk', 'look-up');
}
