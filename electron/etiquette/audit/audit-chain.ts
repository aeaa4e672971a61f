import { createPublicKey, sign, verify } from 'node:crypto';
import type { AuditEntry, AuditLink, AuditSeal, VisitLog, VisitSummary } from '../../../shared/visits/visits';
import { sha256Of } from '../../base/hashes';
import type { SigningKey } from '../../identity/keys';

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
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  return verify(null, Buffer.from(text), key, Buffer.from(signature, 'base64url'));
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
  if (!isSigned(sealedText(log, seal.summary), seal))
    return 'Its seal does not match: entries were cut off, or it was rewritten.';

  const isRedacted = hadRemoval && stored?.isRedacted;
  const acceptedDigests = [seal.summary, stored && (isRedacted || !seal.summary) && summaryDigest(stored)];
  if (hasSignedRemoval || acceptedDigests.includes(summaryDigest(log))) return null;
  return seal.summary || (stored && !isRedacted)
    ? 'Its pages or its reason were changed.'
    : 'Its entries are intact. Its pages and its reason cannot be checked: its seal is too old to cover them, and this data folder does not have them.';
}
