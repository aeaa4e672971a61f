import { createPublicKey, hash, randomBytes, sign, verify } from 'node:crypto';
import type { Header } from '../../shared/probes/trace';
import type { SignatureForm } from '../../shared/settings/settings';
import type { SigningKey } from './keys';

export const DIRECTORY_PATH = '/.well-known/http-message-signatures-directory';
export const DIRECTORY_TYPE = 'application/http-message-signatures-directory+json';
const DIRECTORY_TAG = 'http-message-signatures-directory';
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

/** Gives a header of the directory's response, or an empty string. */
type HeaderOf = (name: string) => string;

/** What a directory's signature is made over. `parameters` starts with the list of what it covers, in brackets. */
function directoryBase(host: string, parameters: string, header: HeaderOf): Buffer {
  const components = parameters.slice(1, parameters.indexOf(')')).split(' ');
  const valueOf = (component: string): string =>
    component === '"@authority";req' ? host : header(component.replaceAll('"', ''));
  const lines = components.map((component) => `${component}: ${valueOf(component)}`);
  return Buffer.from([...lines, `"@signature-params": ${parameters}`].join('\n'));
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
    const base = directoryBase(host, parameters, () => digest);
    return { input: `${label}=${parameters}`, signature: signatureOf(label, base, key) };
  });
  return [
    ['Content-Type', DIRECTORY_TYPE],
    ['Content-Digest', digest],
    ['Signature-Input', signatures.map(({ input }) => input).join(', ')],
    ['Signature', signatures.map(({ signature }) => signature).join(', ')],
  ];
}

const INPUT =
  /(?<![\w*.-])([a-z*][\w*.-]{0,40})=(\("[^()\n]{0,500}\)(?:;[\w-]+=(?:"[^"\n]{0,300}"|[\w.-]+)){1,12})/g;
const SIGNATURE = /([a-z*][\w*.-]{0,40})=:([\w+/=]{1,700}):/g;

/** Checks one key's signature on the directory that `host` served. Null if it has none. */
export function checkDirectorySignature(
  host: string,
  header: HeaderOf,
  { id, publicJwk }: Omit<SigningKey, 'privateKey'>,
): { isValid: boolean; expires: number } | null {
  for (const [, label, parameters = ''] of header('signature-input').matchAll(INPUT)) {
    const parameter = (name: string): string | undefined =>
      new RegExp(`;${name}="?([^";]*)`).exec(parameters)?.[1];
    if (parameter('keyid') !== id || parameter('tag') !== DIRECTORY_TAG) continue;
    const signature = [...header('signature').matchAll(SIGNATURE)].find((found) => found[1] === label)?.[2];
    if (!signature) return null;
    const key = createPublicKey({ key: { ...publicJwk }, format: 'jwk' });
    return {
      isValid: verify(null, directoryBase(host, parameters, header), key, Buffer.from(signature, 'base64')),
      expires: Number(parameter('expires')),
    };
  }
  return null;
}

// A signature that fails for a host could be forged, or ours and copied from another host. To tell which,
// without a record of any request, a nonce is 32 random bytes and two keyed marks: one of the time alone,
// and one of the time and the host. To anyone without the secret, it is 64 random bytes.

const RANDOM_BYTES = 32;
const MARK_HEX_LENGTH = 32;

/** Random bytes are drawn for many nonces at a time, since each draw has a fixed cost. */
let unused = Buffer.alloc(0);

function marks(secret: string, random: string, created: number, host: string): [string, string] {
  const mark = (subject: string): string =>
    hash('sha256', `${secret} ${random} ${created} ${subject}`).slice(0, MARK_HEX_LENGTH);
  return [mark(''), mark(host)];
}

function makeNonce(secret: string, created: number, host: string): string {
  if (unused.length === 0) unused = randomBytes(256 * RANDOM_BYTES);
  const random = unused.toString('hex', 0, RANDOM_BYTES);
  unused = unused.subarray(RANDOM_BYTES);
  return Buffer.from(random + marks(secret, random, created, host).join(''), 'hex').toString('base64');
}

export function nonceOrigin(
  nonce: string,
  secret: string,
  created: number,
  host: string,
): 'this-host' | 'another-host' | 'not-ours' {
  const hex = Buffer.from(nonce, 'base64').toString('hex');
  const random = hex.slice(0, 2 * RANDOM_BYTES);
  const [ofTime, ofHost] = marks(secret, random, created, host);
  if (!hex.startsWith(random + ofTime)) return 'not-ours';
  return hex.endsWith(ofHost) ? 'this-host' : 'another-host';
}
