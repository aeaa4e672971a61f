import { formatBytes } from '../../../shared/basics/format';
import { isHarmless } from './secret-mask';

const SECRET_NAME =
  /pass|pwd|secret|token|key|auth|session|cookie|csrf|cc.?num|card|cv[vc]|iban|ssn|otp|\bpin\b|credential|signature/i;
const CARD_NUMBER = /\b(?:\d[ -]?){13,19}\b/g;
const FORM_FIELD = /^[\w.%+*[\]-]{1,100}=(?!=)|^$/;
const MASK = '••••';
const LONGEST = 1_000;
const MOST_PARSED = 200_000;

/** The person who confirms a request must see what it says. The log keeps only what is known to be harmless. */
const IS_MASKED = {
  person: (name: string): boolean => SECRET_NAME.test(name),
  log: (name: string, value: unknown): boolean =>
    typeof value !== 'object' && !isHarmless(name, typeof value === 'string' ? value : JSON.stringify(value)),
};

type Reader = keyof typeof IS_MASKED;

function fieldsOf(text: string, type: string): [string, string][] | null {
  if (type.includes('multipart/form-data')) {
    return [...text.matchAll(/; name="([^"]*)"(; filename=)?[^]*?\r\n\r\n([^]*?)\r\n--/g)].map(
      ([, name = '', file, value = '']) => [name, file ? '(a file)' : value],
    );
  }
  // Scripts also send JSON or a bare token under this type, which would pass for a field's name.
  const isForm = type.includes('urlencoded') && text.split('&').every((pair) => FORM_FIELD.test(pair));
  return isForm ? [...new URLSearchParams(text)] : null;
}

function maskedText(text: string, type: string, reader: Reader): string | null {
  const isMasked = IS_MASKED[reader];
  const fields = fieldsOf(text, type);
  if (fields)
    return fields.map(([name, value]) => `${name}=${isMasked(name, value) ? MASK : value}`).join('\n');
  try {
    const json: unknown = JSON.parse(text);
    if (typeof json !== 'object') return null;
    return JSON.stringify(json, (name, value: unknown) => (isMasked(name, value) ? MASK : value));
  } catch {
    return null;
  }
}

/** What a request would send. A body whose fields cannot be told apart is not shown. */
export function summariseBody(body: Buffer, contentType: string, reader: Reader): string {
  if (body.length === 0) return 'No body';
  const shown =
    body.length <= MOST_PARSED
      ? maskedText(body.toString(), contentType.toLowerCase(), reader)?.replace(CARD_NUMBER, MASK)
      : null;
  const size = `${formatBytes(body.length)} of ${contentType.split(';')[0] || 'data'}`;
  return shown ? `${shown.slice(0, LONGEST)}${shown.length > LONGEST ? `… (${size})` : ''}` : size;
}
