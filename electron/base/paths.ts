import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** For a path that is saved, and so must mean the same wherever Canvass is next started. */
export function absolutePath(typed: string): string {
  return resolve(typed.replace(/^~(?=$|[\\/])/, homedir));
}
