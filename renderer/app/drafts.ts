import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import type { Drafts } from './draft-types';

/** These hold what a site served, work under way or perhaps a private key, and so are never written anywhere. The rest outlive a reload. */
const RESULTS: (keyof Drafts)[] = ['probe', 'sql-run', 'public-key'];
/** Session storage is small, and a write past its limit throws. */
const LONGEST_KEPT = 200_000;

const useDrafts = create<{ [Key in keyof Drafts]?: Drafts[Key] | null }>()(
  persist(() => ({}), {
    name: 'drafts',
    storage: createJSONStorage(() => sessionStorage),
    partialize: (drafts) =>
      Object.fromEntries(
        Object.entries(drafts).filter(
          ([key, value]) =>
            !RESULTS.some((result) => result === key) && JSON.stringify(value ?? null).length <= LONGEST_KEPT,
        ),
      ),
  }),
);

/** State that outlives its screen, so that what was typed is still there on return. Null forgets it. */
export function useDraft<Key extends keyof Drafts>(
  key: Key,
  initial: Drafts[Key],
): [Drafts[Key], (value: Drafts[Key] | null) => void] {
  return [useDrafts(() => getDraft(key)) ?? initial, (value) => setDraft(key, value)];
}

export function getDraft<Key extends keyof Drafts>(key: Key): Drafts[Key] | null | undefined {
  return useDrafts.getState()[key];
}

export function setDraft<Key extends keyof Drafts>(key: Key, value: Drafts[Key] | null): void {
  useDrafts.setState((drafts) => ({ ...drafts, [key]: value }));
}

/** Empties a form once `saved` is stored, unless more was typed in the meantime. */
export function clearSavedDraft<Key extends keyof Drafts>(
  key: Key,
  saved: Drafts[Key],
  rest?: Drafts[Key],
): void {
  if (getDraft(key) === saved) setDraft(key, rest ?? null);
}

/** After a removal. */
export function forgetResults(): void {
  for (const key of RESULTS) setDraft(key, null);
}

export function forgetDrafts(): void {
  useDrafts.setState({}, true);
}
