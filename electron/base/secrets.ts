import { hash, randomBytes, timingSafeEqual } from 'node:crypto';

/** It fits in a host name, a path or a query. */
export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** The time that it takes says nothing about the secret. */
export function isSecret(offered: string, secret: string): boolean {
  return timingSafeEqual(hash('sha256', offered, 'buffer'), hash('sha256', secret, 'buffer'));
}
