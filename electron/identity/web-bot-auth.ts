import { hash, sign } from 'node:crypto';
import type { SignatureForm } from '../../shared/settings/settings';
import type { Header } from '../../shared/probes/trace';
import type { SigningKey } from './keys';
import { makeNonce } from './nonce';

export const DIRECTORY_PATH = '/.well-known/http-message-signatures-directory';
export const DIRECTORY_TYPE = 'application/http-message-signatures-directory+json';
export const DIRECTORY_TAG = 'http-message-signatures-directory';
const LIFETIME_SECONDS = 60;
/** Verifiers reject a `created` in their future, and our clock may be ahead of theirs. */
export const BACKDATED_SECONDS = 30;

export interface SignatureAgent {
  origin: string;
  form: SignatureForm;
}

export interface Validity {
  created: number;
  expires: number;
}

export interface Stamp extends Validity {
  label: string;
  nonce: string;
}

export function freshStamp(host: string, nonceSecret: string): Stamp {
  const created = Math.floor(Date.now() / 1000) - BACKDATED_SECONDS;
  return {
    label: 'sig1',
    created,
    expires: created + LIFETIME_SECONDS,
    nonce: makeNonce(nonceSecret, created, host),
  };
}

function signatureOf(label: string, base: Buffer, { privateKey }: SigningKey): string {
  return `${label}=:${sign(null, base, privateKey).toString('base64')}:`;
}

/**
 * What a request's signature is made over. It has one fixed layout, and is written out here because a
 * general RFC 9421 signer costs an eighth of a crawl's CPU.
 */
export function signatureBase(
  host: string,
  keyId: string,
  { origin, form }: SignatureAgent,
  { label, created, expires, nonce }: Stamp,
): { agent: string; parameters: string; base: Buffer } {
  const agent = `"${origin}${form === 'directory-url' ? DIRECTORY_PATH : ''}"`;
  const covered = form === 'string' ? '"signature-agent"' : `"signature-agent";key="${label}"`;
  const parameters = `("@authority" ${covered});created=${created};keyid="${keyId}";alg="ed25519";expires=${expires};nonce="${nonce}";tag="web-bot-auth"`;
  return {
    agent,
    parameters,
    base: Buffer.from(`"@authority": ${host}\n${covered}: ${agent}\n"@signature-params": ${parameters}`),
  };
}

/** The three headers that sign one request to `host`. */
export function signRequest(
  host: string,
  key: SigningKey & { nonceSecret: string },
  signer: SignatureAgent,
  stamp = freshStamp(host, key.nonceSecret),
): Header[] {
  const { agent, parameters, base } = signatureBase(host, key.id, signer, stamp);
  const { label } = stamp;
  return [
    ['Signature-Agent', signer.form === 'string' ? agent : `${label}=${agent}`],
    ['Signature-Input', `${label}=${parameters}`],
    ['Signature', signatureOf(label, base, key)],
  ];
}

export function contentDigest(body: string | Buffer): string {
  return `sha-256=:${hash('sha256', body, 'base64')}:`;
}

/** The headers under which `host` must serve the key directory `body`, signed once by each key. */
export function signDirectory(
  host: string,
  body: string,
  keys: readonly SigningKey[],
  { created, expires }: Validity,
): Header[] {
  const digest = contentDigest(body);
  const signatures = keys.map((key, index) => {
    const label = index === 0 ? 'binding' : `binding${index}`;
    const parameters = `("@authority";req "content-digest");created=${created};expires=${expires};keyid="${key.id}";tag="${DIRECTORY_TAG}"`;
    const base = `"@authority";req: ${host}\n"content-digest": ${digest}\n"@signature-params": ${parameters}`;
    return { input: `${label}=${parameters}`, signature: signatureOf(label, Buffer.from(base), key) };
  });
  return [
    ['Content-Type', DIRECTORY_TYPE],
    ['Content-Digest', digest],
    ['Signature-Input', signatures.map(({ input }) => input).join(', ')],
    ['Signature', signatures.map(({ signature }) => signature).join(', ')],
  ];
}
