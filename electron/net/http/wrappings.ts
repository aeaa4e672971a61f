import { constants, gunzipSync } from 'node:zlib';
import { MAX_CARD_BYTES } from '../../../shared/census/method';
import { cardInFile, type CardSource } from '../../../shared/cards/validation';
import type { Body } from './body-reader';

function gunzipped(bytes: Buffer): Buffer | null {
  try {
    return gunzipSync(bytes, { maxOutputLength: 4 * MAX_CARD_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return null;
  }
}

/** What a body is, if it is not plain UTF-8. Only a probe's advice rests on this, and never an outcome. */
export function wrappingsOf({ bytes, end }: Body): CardSource | undefined {
  if (end === 'undecodable') return { text: '', wrappings: ['undecodable'] };
  const inner = gunzipped(bytes);
  const { text, wrappings } = cardInFile(inner ?? bytes);
  // Without its mark, UTF-16 shows as a NUL beside each letter.
  if (/^\0?([^\0]\0){2}/.test(text)) wrappings.push('utf-16');
  else if (/[^\P{Cc}\s]/u.test(text.slice(0, 64)) && !/^\s*[{[<]/.test(text)) wrappings.push('binary');
  if (inner?.length) wrappings.unshift('gzip');
  return wrappings.length > 0 ? { text: text.replaceAll('\0', ''), wrappings } : undefined;
}
