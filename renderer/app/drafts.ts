import { create } from 'zustand';

const useDrafts = create<Record<string, unknown>>(() => ({}));

/** State that outlives its screen, so that what was typed is still there on return. Null forgets it. */
export function useDraft<T>(key: string, initial: T): [T, (value: T | null) => void] {
  const draft = useDrafts((drafts) => drafts[key]) as T | null | undefined;
  return [draft ?? initial, (value) => setDraft(key, value)];
}

export function setDraft(key: string, value: unknown): void {
  useDrafts.setState({ [key]: value });
}

export function forgetDrafts(): void {
  useDrafts.setState({}, true);
}
