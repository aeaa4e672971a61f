import { messageOf } from '../../../shared/basics/errors';
import type { AuditEntry, AuditLink, AuditSeal, VisitState } from '../../../shared/visits/visits';
import type { VisitKey, VisitStore } from '../../store/visit-store';
import { linkAfter, sealedText, summaryDigest } from './audit-chain';
import type { SecretMask } from './secret-mask';

export interface TrailParts {
  store: VisitStore;
  mask: SecretMask;
  sign: (text: string) => AuditSeal;
  onUnwritable: (reason: string) => void;
}

/** Writes one visit's audit log. Every URL passes the mask on its way in. */
export class AuditTrail {
  readonly mask: SecretMask;
  readonly key: VisitKey;
  private readonly startedAt = new Date().toISOString();
  private readonly urls: string[];
  /** The earlier links are only in the database, since a shared browser can run for days. */
  private last: AuditLink | undefined;
  private length = 0;
  private readonly unfinished = new Set<AuditEntry>();
  private isSealed = false;
  /** A second Ctrl-C, or a script's own exit, leaves no time to wait for anything. */
  private readonly sealAtExit = (): unknown =>
    this.seal('halted', 'Canvass was stopped before the visit ended.');

  constructor(
    private readonly parts: TrailParts,
    urls: readonly string[],
  ) {
    this.mask = parts.mask;
    this.urls = urls.map((url) => this.mask.url(url));
    this.key = parts.store.begin(this.startedAt, this.urls);
    process.on('exit', this.sealAtExit);
  }

  /** For a request that is being sent. Gives the way to record it. If the log is sealed first, it gets `meanwhile`. */
  expect(meanwhile: AuditEntry): (entry: AuditEntry) => void {
    this.unfinished.add(meanwhile);
    return (entry) => {
      this.unfinished.delete(meanwhile);
      this.record(entry);
    };
  }

  record(entry: AuditEntry): void {
    if (this.isSealed) return;
    const { mask } = this;
    const masked = { ...entry, url: mask.url(entry.url), note: entry.note && mask.urlsIn(entry.note) };
    const link = linkAfter(this.last, masked);
    try {
      this.parts.store.append(this.key, this.length + 1, link);
      this.last = link;
      this.length++;
    } catch (error) {
      this.parts.onUnwritable(`The audit log cannot be written: ${messageOf(error)}`);
    }
  }

  seal(state: VisitState, why: string | null): void {
    process.off('exit', this.sealAtExit);
    for (const entry of this.unfinished) this.record(entry);
    const { startedAt, urls, last } = this;
    const reason = why && this.mask.urlsIn(why);
    const summary = summaryDigest({ startedAt, urls, reason });
    const seal = {
      ...this.parts.sign(sealedText({ startedAt, state, chain: last ? [last] : [] }, summary)),
      summary,
    };
    this.isSealed = true;
    this.parts.store.end(this.key.id, state, reason, seal);
  }
}
