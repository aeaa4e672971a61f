import { createHash, hash, randomBytes } from 'node:crypto';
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
