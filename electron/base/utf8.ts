import { isUtf16, textOf } from '../../shared/basics/text';

/** `textOf` for readers that work on bytes. Those of a file that is not UTF-16 stay as they are. */
export function asUtf8(bytes: Buffer): Buffer {
  return isUtf16(bytes) ? Buffer.from(textOf(bytes)) : bytes;
}
