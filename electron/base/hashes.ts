import { createHash, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { createReadStream } from 'node:fs';

export async function sha256OfFile(file: string): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of createReadStream(file)) digest.update(chunk as Buffer);
  return digest.digest('hex');
}

export function sha256Of(text: string): string {
  return hash('sha256', text);
}

/** An ID that never changes, and that nothing else has. */
export function newUid(): string {
  return randomBytes(16).toString('hex');
}

/** It fits in a host name, a path or a query. */
export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** The time that it takes says nothing about the secret. */
export function isSecret(offered: string, secret: string): boolean {
  return timingSafeEqual(hash('sha256', offered, 'buffer'), hash('sha256', secret, 'buffer'));
}
