import type { ReactNode } from 'react';
import { create } from 'zustand';
import { refreshQueries } from '../api/client';

interface Toast {
  id: number;
  message: string;
  tone: 'ok' | 'problem';
  undo?: () => Promise<unknown>;
}

const SHOWN_MS = { plain: 4_000, needsReading: 15_000 };
const useToasts = create<Toast[]>(() => []);
let lastId = 0;

function dismiss(id: number): void {
  useToasts.setState((toasts) => toasts.filter((each) => each.id !== id), true);
}

export function toast(
  message: string,
  { tone = 'ok', undo }: Partial<Pick<Toast, 'tone' | 'undo'>> = {},
): void {
  const id = ++lastId;
  useToasts.setState((toasts) => [...toasts.slice(-2), { id, message, tone, undo }], true);
  setTimeout(() => dismiss(id), undo || tone === 'problem' ? SHOWN_MS.needsReading : SHOWN_MS.plain);
}

export function toastError({ message }: Error): void {
  toast(message, { tone: 'problem' });
}

/** An undo must not reach into another workspace than the one that it was offered in. */
export function clearToasts(): void {
  useToasts.setState([], true);
}

export function Toasts(): ReactNode {
  function runUndo({ id, undo }: Toast): void {
    dismiss(id);
    undo?.().then(refreshQueries, toastError);
  }
  return (
    <div className="toasts stack" role="status">
      {useToasts().map((each) => (
        <div key={each.id} className="toast box row" data-tone={each.tone}>
          <span className="wrap">{each.message}</span>
          {each.undo && (
            <button className="link" onClick={() => runUndo(each)}>
              Undo
            </button>
          )}
          <button className="muted" aria-label="Dismiss" onClick={() => dismiss(each.id)}>
            ×
          </button>
        </div>
      ))}
    </div>
  );
}
