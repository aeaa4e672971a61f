import { createPublicKey, sign, verify } from 'node:crypto';
import { messageOf } from '../../../shared/basics/errors';
import type { AuditEntry, AuditLink, AuditSeal, VisitLog } from '../../../shared/visits/visits';
import { sha256Of } from '../../base/hashes';
import { jwkOf, type SigningKey } from '../../identity/keys';
import type { BegunVisit, VisitStore } from '../../store/visit-store';
import type { SecretMask } from './secret-mask';

/** What the data folder knows, against which a log is checked. */
export interface Evidence {
  /** Of this data folder or a colleague's. Anyone can seal a log of their own. */
  isKnownKey: (x: string) => boolean;
  /** The folder's own copy of the visit. */
  stored: VisitLog | null;
  /** Whether any site has been removed. */
  hadRemoval: boolean;
}

export function linkAfter(previous: AuditLink | undefined, entry: AuditEntry): AuditLink {
  const digest = sha256Of(JSON.stringify(entry));
  return { entry, digest, hash: sha256Of((previous?.hash ?? '') + digest) };
}

function summaryDigest({ startedAt, urls, reason }: Pick<VisitLog, 'startedAt' | 'urls' | 'reason'>): string {
  return sha256Of(JSON.stringify([startedAt, urls, reason]));
}

function sealedText(
  { startedAt, state }: Pick<VisitLog, 'startedAt' | 'state'>,
  last?: AuditLink,
  summary?: string,
): string {
  return `canvass-audit ${startedAt} ${state} ${last?.hash ?? ''}${summary ? ` ${summary}` : ''}`;
}

/** What the exporter of a log signs to say that a removal made its gaps. */
export function removalText(log: VisitLog): string {
  const gaps = log.chain.flatMap(({ entry }, index) => (entry ? [] : index + 1));
  return `canvass-audit-removal ${log.seal?.signature} ${summaryDigest(log)} ${gaps.join()}`;
}

export function signWith({ id, publicJwk, privateKey }: SigningKey, text: string): AuditSeal {
  return {
    keyId: id,
    publicKey: publicJwk,
    signature: sign(null, Buffer.from(text), privateKey).toString('base64url'),
  };
}

function isSigned(text: string, { publicKey: { x }, signature }: AuditSeal): boolean {
  const key = createPublicKey({ key: jwkOf(x), format: 'jwk' });
  return verify(null, Buffer.from(text), key, Buffer.from(signature, 'base64url'));
}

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

  seal(state: VisitLog['state'], why: string | null): void {
    process.off('exit', this.sealAtExit);
    for (const entry of this.unfinished) this.record(entry);
    const { startedAt, urls, last } = this;
    const reason = why && this.identity.mask.urlsIn(why);
    const summary = summaryDigest({ startedAt, urls, reason });
    const text = sealedText({ startedAt, state }, last, summary);
    const seal = { ...signWith(this.identity.key, text), summary };
    this.isSealed = true;
    this.store.end(this.visit, state, reason, seal);
  }
}

/** What is wrong with a log, or null. The evidence for its gaps is the folder's own copy, or the exporter's signature. */
export function auditFault(log: VisitLog, { isKnownKey, stored, hadRemoval }: Evidence): string | null {
  const { seal, removalSeal } = log;
  const unknownKey = [seal, removalSeal].some((each) => each && !isKnownKey(each.publicKey.x));
  if (unknownKey)
    return "It is signed with a key that this data folder does not know. If it is a colleague's log, import their latest team sync file first.";
  const hasSignedRemoval = removalSeal !== undefined && isSigned(removalText(log), removalSeal);
  for (const [index, link] of log.chain.entries()) {
    const digest = link.entry ? sha256Of(JSON.stringify(link.entry)) : link.digest;
    if (digest !== link.digest || sha256Of((log.chain[index - 1]?.hash ?? '') + digest) !== link.hash)
      return `Entry ${index + 1} was changed, added or moved.`;
    if (!link.entry && !hasSignedRemoval && !(hadRemoval && stored?.chain[index]?.entry === null))
      return `Entry ${index + 1} was emptied, and no removal accounts for that.`;
  }
  if (!seal) return 'It is not signed yet: the visit is running, or Canvass stopped before it ended.';
  if (!isSigned(sealedText(log, log.chain.at(-1), seal.summary), seal))
    return 'Its seal does not match: entries were cut off, or it was rewritten.';

  const isRedacted = hadRemoval && stored?.isRedacted;
  const acceptedDigests = [seal.summary, stored && (isRedacted || !seal.summary) && summaryDigest(stored)];
  if (hasSignedRemoval || acceptedDigests.includes(summaryDigest(log))) return null;
  return seal.summary || (stored && !isRedacted)
    ? 'Its pages or its reason were changed.'
    : 'Its entries are intact. Its pages and its reason cannot be checked: its seal is too old to cover them, and this data folder does not have them.';
}
