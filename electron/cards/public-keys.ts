import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { isObject, parseJson } from '../../shared/basics/json';

export interface NamedKey {
  kid: unknown;
  key: KeyObject;
}

const MOST_KEYS = 20;
const PEM = /-----BEGIN ([A-Z ]{1,40})-----([^-]*)-----END \1-----/;

function attempt(source: Parameters<typeof createPublicKey>[0], kid?: unknown): NamedKey[] {
  try {
    return [{ kid, key: createPublicKey(source) }];
  } catch {
    return [];
  }
}

/** The usable keys in a JWK, a JWK set or a PEM. A PEM may be indented, or on one line as in a string. */
export function keysIn(text: string): NamedKey[] {
  const json = parseJson(text);
  if (isObject(json))
    return (Array.isArray(json.keys) ? json.keys : [json])
      .slice(0, MOST_KEYS)
      .filter(isObject)
      .flatMap((jwk) => attempt({ key: jwk as JsonWebKey, format: 'jwk' }, jwk.kid));
  const [, label, body = ''] = PEM.exec(text) ?? [];
  return attempt(`-----BEGIN ${label}-----\n${body.replace(/\\[rn]|\s/g, '')}\n-----END ${label}-----\n`);
}

export function whyNoKey(text: string): string {
  if (text.includes('-----BEGIN')) return 'This PEM is cut short or damaged, or its key needs a passphrase.';
  if (isObject(parseJson(text))) return 'This JSON holds no whole public key of the type EC, OKP or RSA.';
  return /^\s*\{/.test(text)
    ? 'This JSON has a syntax error.'
    : 'It is none of these: a PEM begins with -----BEGIN, and a JWK with {.';
}
