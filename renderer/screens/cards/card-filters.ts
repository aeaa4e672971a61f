import type { CardQuery } from '../../../shared/cards/cards';
import { setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';

export type Filters = NonNullable<CardQuery['filters']>;

export interface CardView {
  /** The latest crawl when absent. */
  crawlId?: number;
  search: string;
  filters: Filters;
  allOf?: string[];
  selectedId?: number;
}

export function useCardView(): [CardView, (view: CardView) => void] {
  return useDraft<CardView>('cards', { search: '', filters: {} });
}

export function showCards(crawlId: number, filters: Filters, more: Partial<CardView> = {}): void {
  setDraft('cards', { crawlId, filters, search: '', ...more } satisfies CardView);
  go('cards');
}
