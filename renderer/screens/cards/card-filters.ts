import type { CardView } from '../../app/drafts';
import { setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';

export function useCardView(): [CardView, (view: CardView) => void] {
  return useDraft('cards', { search: '', filters: {} });
}

export function showCards(crawlId: number, filters: CardView['filters'], more: Partial<CardView> = {}): void {
  setDraft('cards', { crawlId, filters, search: '', ...more });
  go('cards');
}
