import { withoutPassword } from '../../../shared/probes/trace';
import { api } from '../../api/client';
import { setDraft } from '../../app/drafts';
import { go } from '../../app/route';

let running: { domain: string; control: AbortController } | null = null;

function begin(domain: string): AbortController {
  running?.control.abort();
  running = { domain, control: new AbortController() };
  setDraft('probe-text', domain);
  setDraft('probe', { domain });
  go('probe');
  return running.control;
}

/** A probe is sent only by an act of the user, never by opening an address. A second click sends nothing more. */
export function startProbe(typed: string): void {
  const domain = withoutPassword(typed);
  if (running?.domain === domain) return go('probe');
  const control = begin(domain);
  const { signal } = control;
  const startedAt = performance.now();
  async function follow(): Promise<void> {
    for await (const event of await api.probes.run({ domain }, { signal }))
      setDraft('probe', { domain, startedAt, ...event });
  }
  follow()
    .catch((error: Error) => signal.aborted || setDraft('probe', { domain, error }))
    .finally(() => running?.control === control && (running = null));
}

export async function openSavedProbe(id: number): Promise<void> {
  const result = await api.probes.open({ id });
  begin(result.domain);
  running = null;
  setDraft('probe', { domain: result.domain, result, savedId: id });
}

export function showSavedProbes(): void {
  setDraft('probe', null);
  go('probe');
}
