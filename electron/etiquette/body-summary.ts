import { formatBytes } from '../../shared/basics/format';
import { parseJson } from '../../shared/basics/json';

const SECRET_NAME =
  /pass|pwd|secret|token|key|auth|session|cookie|csrf|cc.?num|card|cv[vc]|iban|ssn|otp|\bpin\b|credential|signature/i;
const CARD_NUMBER = /\b(?:\d[ -]?){13,19}\b/g;
const MASK = '••••';
const LONGEST = 1_000;
const MOST_PARSED = 200_000;

function fieldsOf(text: string, type: string): [string, string][] | null {
  if (type.includes('multipart/form-data')) {
    return [...text.matchAll(/; name="([^"]*)"(; filename=)?[^]*?\r\n\r\n([^]*?)\r\n--/g)].map(
      ([, name = '', file, value = '']) => [name, file ? '(a file)' : value],
    );
  }
  return type.includes('urlencoded') ? [...new URLSearchParams(text)] : null;
}

function maskedText(text: string, type: string): string | null {
  const fields = fieldsOf(text, type);
  if (fields)
    return fields.map(([name, value]) => `${name}=${SECRET_NAME.test(name) ? MASK : value}`).join('\n');
  const json = parseJson(text);
  try {
    return typeof json === 'object'
      ? JSON.stringify(json, (name, value: unknown) => (SECRET_NAME.test(name) ? MASK : value))
      : null;
  } catch {
    return null;
  }
}

/** What a request would send, for a person to approve. A body whose fields cannot be told apart is not shown. */
export function summariseBody(body: Buffer, contentType = ''): string {
  if (body.length === 0) return 'No body';
  const shown =
    body.length <= MOST_PARSED
      ? maskedText(body.toString(), contentType.toLowerCase())?.replace(CARD_NUMBER, MASK)
      : null;
  const size = `${formatBytes(body.length)} of ${contentType.split(';')[0] || 'data'}`;
  return shown ? `${shown.slice(0, LONGEST)}${shown.length > LONGEST ? `… (${size})` : ''}` : size;
}
