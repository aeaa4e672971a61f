import { createHash, randomBytes, sign } from 'node:crypto';
import { component, createSignatureSync, type SignerSync } from 'http-message-sig';
import type { SignatureForm } from '../../shared/settings';
import type { Header } from '../../shared/trace';
import type { SigningKey } from './keys';

export const DIRECTORY_PATH = '/.well-known/http-message-signatures-directory';
export const DIRECTORY_TYPE = 'application/http-message-signatures-directory+json';
const LIFETIME_SECONDS = 60;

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

function freshStamp(): Stamp {
  const created = Math.floor(Date.now() / 1000);
  return {
    label: 'sig1',
    created,
    expires: created + LIFETIME_SECONDS,
    nonce: randomBytes(64).toString('base64'),
  };
}

function signerFor(key: SigningKey): SignerSync {
  return { algorithm: 'ed25519', sign: (data) => sign(null, data, key.privateKey) };
}

/** The three headers that sign one request to `host`. */
export function signRequest(
  host: string,
  key: SigningKey,
  { origin, form }: SignatureAgent,
  stamp: Stamp = freshStamp(),
): Header[] {
  const { label, created, expires, nonce } = stamp;
  const agent =
    form === 'string'
      ? `"${origin}"`
      : `${label}="${origin}${form === 'directory-url' ? DIRECTORY_PATH : ''}"`;
  const { signature, signatureInput } = createSignatureSync(
    {
      kind: 'request',
      method: 'GET',
      targetUri: `https://${host}/`,
      fields: [{ name: 'signature-agent', value: agent }],
    },
    {
      label,
      components: [
        '@authority',
        form === 'string' ? 'signature-agent' : component('signature-agent', { key: label }),
      ],
      parameters: { created, keyid: key.id, alg: 'ed25519', expires, nonce, tag: 'web-bot-auth' },
      signer: signerFor(key),
    },
  );
  return [
    ['Signature-Agent', agent],
    ['Signature-Input', signatureInput],
    ['Signature', signature],
  ];
}

/** The headers under which `host` must serve the key directory `body`, signed once by each key. */
export function signDirectory(
  host: string,
  body: string,
  keys: readonly SigningKey[],
  { created, expires }: Validity,
): Header[] {
  const digest = `sha-256=:${createHash('sha256').update(body).digest('base64')}:`;
  const signatures = keys.map((key, index) =>
    createSignatureSync(
      {
        kind: 'response',
        status: 200,
        fields: [{ name: 'content-digest', value: digest }],
        request: {
          kind: 'request',
          method: 'GET',
          targetUri: `https://${host}${DIRECTORY_PATH}`,
          fields: [],
        },
      },
      {
        label: index === 0 ? 'binding' : `binding${index}`,
        components: [component('@authority', { req: true }), 'content-digest'],
        parameters: { created, expires, keyid: key.id, tag: 'http-message-signatures-directory' },
        signer: signerFor(key),
      },
    ),
  );
  return [
    ['Content-Type', DIRECTORY_TYPE],
    ['Content-Digest', digest],
    ['Signature-Input', signatures.map(({ signatureInput }) => signatureInput).join(', ')],
    ['Signature', signatures.map(({ signature }) => signature).join(', ')],
  ];
}
