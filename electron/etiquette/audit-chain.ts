import { createPublicKey, hash, verify } from 'node:crypto';
import type { AuditEntry, AuditLink, VisitLog } from '../../shared/visits';

export function linkAfter(previous: AuditLink | undefined, entry: AuditEntry): AuditLink {
  const digest = hash('sha256', JSON.stringify(entry));
  return { entry, digest, hash: hash('sha256', (previous?.hash ?? '') + digest) };
}

export function sealedText({
  startedAt,
  state,
  chain,
}: Pick<VisitLog, 'startedAt' | 'state' | 'chain'>): string {
  return `canvass-audit ${startedAt} ${state} ${chain.at(-1)?.hash ?? ''}`;
}

/** What is wrong with a log, or null. `isOurs` says whether a key is one to trust: anyone can seal a log of their own. */
export function auditFault(log: VisitLog, isOurs: (x: string) => boolean): string | null {
  for (const [index, link] of log.chain.entries()) {
    const digest = link.entry ? hash('sha256', JSON.stringify(link.entry)) : link.digest;
    if (digest !== link.digest || hash('sha256', (log.chain[index - 1]?.hash ?? '') + digest) !== link.hash)
      return `Entry ${index + 1} was changed, added or moved.`;
  }
  if (!log.seal) return 'It is not sealed: the visit is running, or its process died.';
  if (!isOurs(log.seal.publicKey.x)) return 'It is sealed with a key that this data folder has never had.';
  const key = createPublicKey({ key: log.seal.publicKey, format: 'jwk' });
  return verify(null, Buffer.from(sealedText(log)), key, Buffer.from(log.seal.signature, 'base64url'))
    ? null
    : 'Its seal does not match: entries were cut off, or it was rewritten.';
}
