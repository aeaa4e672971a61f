import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';

/** These hold what a site served, work under way or perhaps a private key, and so are never written anywhere. The rest outlive a reload. */
const RESULTS = ['probe', 'sql-run', 'public-key'];
/** Session storage is small, and a write past its limit throws. */
const LONGEST_KEPT = 200_000;

const useDrafts = create<Record<string, unknown>>()(
  persist(() => ({}), {
    name: 'drafts',
    storage: createJSONStorage(() => sessionStorage),
    partialize: (drafts) =>
      Object.fromEntries(
        Object.entries(drafts).filter(
          ([key, value]) => !RESULTS.includes(key) && JSON.stringify(value ?? null).length <= LONGEST_KEPT,
        ),
      ),
  }),
);

/** State that outlives its screen, so that what was typed is still there on return. Null forgets it. */
export function useDraft<T>(key: string, initial: T): [T, (value: T | null) => void] {
  const draft = useDrafts((drafts) => drafts[key]) as T | null | undefined;
  return [draft ?? initial, (value) => setDraft(key, value)];
}

export function getDraft<T>(key: string): T | null | undefined {
  return useDrafts.getState()[key] as T | null | undefined;
}

export function setDraft(key: string, value: unknown): void {
  useDrafts.setState({ [key]: value });
}

/** After a removal. */
export function forgetResults(): void {
  for (const key of RESULTS) setDraft(key, null);
}

export function forgetDrafts(): void {
  useDrafts.setState({}, true);
}
