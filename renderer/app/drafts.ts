import { useEffect, useState } from 'react';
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

/** A value once it has stopped changing. Pass something that is equal to itself between renders. */
export function useSettled<T>(value: T, ms = 200): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
