import { messageOf } from '../../../shared/basics/errors';
import type { AuditEntry, AuditLink, VisitState } from '../../../shared/visits/visits';
import type { SigningKey } from '../../identity/keys';
import type { BegunVisit, VisitStore } from '../../store/visit-store';
import { linkAfter, sealedText, signWith, summaryDigest } from './audit-chain';
import type { SecretMask } from './secret-mask';

/** Writes one visit's audit log. Every URL passes the mask on its way in. */
export class AuditTrail {
  readonly visit: BegunVisit;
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
    private readonly store: VisitStore,
    private readonly identity: { key: SigningKey; mask: SecretMask },
    urls: readonly string[],
    private readonly onUnwritable: (reason: string) => void,
  ) {
    this.urls = urls.map((url) => identity.mask.url(url));
    this.visit = store.begin(this.startedAt, this.urls);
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
    const { mask } = this.identity;
    const masked = { ...entry, url: mask.url(entry.url), note: entry.note && mask.urlsIn(entry.note) };
    const link = linkAfter(this.last, masked);
    try {
      this.store.append(this.visit, this.length + 1, link);
      this.last = link;
      this.length++;
    } catch (error) {
      this.onUnwritable(`The audit log cannot be written: ${messageOf(error)}`);
    }
  }

  seal(state: VisitState, why: string | null): void {
    process.off('exit', this.sealAtExit);
    for (const entry of this.unfinished) this.record(entry);
    const { startedAt, urls, last } = this;
    const reason = why && this.identity.mask.urlsIn(why);
    const summary = summaryDigest({ startedAt, urls, reason });
    const text = sealedText({ startedAt, state, chain: last ? [last] : [] }, summary);
    const seal = { ...signWith(this.identity.key, text), summary };
    this.isSealed = true;
    this.store.end(this.visit, state, reason, seal);
  }
}
