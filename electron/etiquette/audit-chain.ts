import { createPublicKey, verify } from 'node:crypto';
import type { AuditEntry, AuditLink, VisitLog, VisitSummary } from '../../shared/visits/visits';
import { sha256Of } from '../base/hashes';

/** What the data folder knows, against which a log is checked. */
export interface Evidence {
  /** Anyone can seal a log of their own. */
  isOurKey: (x: string) => boolean;
  /** The folder's own copy of the visit. */
  stored: VisitLog | null;
  /** Whether any site has been removed. */
  hadRemoval: boolean;
}

export function linkAfter(previous: AuditLink | undefined, entry: AuditEntry): AuditLink {
  const digest = sha256Of(JSON.stringify(entry));
  return { entry, digest, hash: sha256Of((previous?.hash ?? '') + digest) };
}

export function summaryDigest({
  startedAt,
  urls,
  reason,
}: Pick<VisitSummary, 'startedAt' | 'urls' | 'reason'>): string {
  return sha256Of(JSON.stringify([startedAt, urls, reason]));
}

export function sealedText(
  { startedAt, state, chain }: Pick<VisitLog, 'startedAt' | 'state' | 'chain'>,
  summary: string | undefined,
): string {
  return `canvass-audit ${startedAt} ${state} ${chain.at(-1)?.hash ?? ''}${summary ? ` ${summary}` : ''}`;
}

/** What is wrong with a log, or null. A removal has no key to seal with, so the folder's own copy is the evidence for its gaps. */
export function auditFault(log: VisitLog, { isOurKey, stored, hadRemoval }: Evidence): string | null {
  for (const [index, link] of log.chain.entries()) {
    const digest = link.entry ? sha256Of(JSON.stringify(link.entry)) : link.digest;
    if (digest !== link.digest || sha256Of((log.chain[index - 1]?.hash ?? '') + digest) !== link.hash)
      return `Entry ${index + 1} was changed, added or moved.`;
    if (!link.entry && !(hadRemoval && stored?.chain[index]?.entry === null))
      return `Entry ${index + 1} was emptied, and no removal in this data folder accounts for that.`;
  }
  const { seal } = log;
  if (!seal) return 'It is not signed yet: the visit is running, or Canvass stopped before it ended.';
  if (!isOurKey(seal.publicKey.x)) return 'It is sealed with a key that this data folder has never had.';
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x: seal.publicKey.x }, format: 'jwk' });
  if (
    !verify(null, Buffer.from(sealedText(log, seal.summary)), key, Buffer.from(seal.signature, 'base64url'))
  )
    return 'Its seal does not match: entries were cut off, or it was rewritten.';

  const isRedacted = hadRemoval && stored?.isRedacted;
  const acceptedDigests = [seal.summary, stored && (isRedacted || !seal.summary) && summaryDigest(stored)];
  if (acceptedDigests.includes(summaryDigest(log))) return null;
  return seal.summary || (stored && !isRedacted)
    ? 'Its pages or its reason were changed.'
    : 'Its entries are intact. Its pages and its reason cannot be checked: its seal is too old to cover them, and this data folder no longer has them.';
}
