import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { flattenedVerify } from 'jose';
import { groupBy, getOrInsert } from '../../shared/basics/collections';
import { codeOf, messageOf, badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { arrayIn, isObject, objectIn, parseJson, stringIn, type JsonObject } from '../../shared/basics/json';
import { textOf } from '../../shared/basics/text';
import type { SignatureResult, SignedForm } from '../../shared/cards/validation';
import { isPublicName, normaliseName } from '../base/names';
import type { Fetcher } from '../net/http/fetcher';
import { protectedHeaderOf } from './check-meaning';
import { payloadsOf, type Payload, type Gap } from './signed-payload';

export interface KeySource {
  /** A JWK, a JWK set or a PEM. Without one, each signature's `jku` is fetched. */
  supplied: string | null;
  fetch: Fetcher;
  optOutFor: (host: string) => string | null;
}

const MOST_SIGNATURES = 5;
const MOST_NAMED = 10;

const FORMS: Record<SignedForm, string> = {
  specification: "It matches the card in the specification's canonical form.",
  'as-served':
    "It matches the card as served, with default values that the specification's form drops. A strict verifier will reject it.",
  javascript:
    'It matches the form of the JavaScript SDK, and of the Python SDK 1.x, which leaves out empty values and all fields unknown to v1.0. A strict verifier will reject it.',
  'python-1':
    'It matches the form of the Python SDK 1.x, which escapes non-ASCII text, and leaves out empty values and all fields unknown to v1.0. Other verifiers will reject it.',
  'python-0.3':
    'It matches the form of the Python SDK 0.3, which escapes non-ASCII text, and leaves out empty values, its own defaults and all fields unknown to v0.3. Other verifiers will reject it.',
};

const MEANINGS = {
  supplied:
    'This proves that the holder of the key that you gave signed this content. It proves who that is only as far as you trust where the key came from, and says nothing of how the agent behaves.',
  jku: 'This proves only that the content was signed with a key that the card itself points to. Whoever can change the card can change that too, so it proves no identity unless you already trust that address.',
};

const GAPS: Record<Gap['cause'], string> = {
  empty:
    "The SDK drops empty values before it signs, such as a security requirement with no scopes. To protect it, give it a value (for a requirement, a scope or role name), or sign the specification's canonical form with a JOSE library.",
  unknown:
    "The SDK signs only the fields that its version of A2A defines. Delete it, or move it into an extension's params, and sign the card again.",
  'sdk-spelling':
    'It is written with "$case", as the JavaScript SDK holds it in memory, and the SDK does not sign that form. Sign and serve the result of AgentCard.toJSON.',
  repeated: 'The key appears twice, and readers take either value. Delete one, and sign the card again.',
};
const MISMATCH =
  'It does not match: the card has changed since it was signed, the key is the wrong one, or the signer rewrote what it signed. The SDKs rewrite fields for which the validator reports a problem.';
const ALGORITHM = /^((ES|RS|PS)(256|384|512)|EdDSA|Ed25519)$/;

type Verdict = Omit<SignatureResult, 'index'>;

function unverified(message: string): Verdict {
  return { verified: false, form: null, unprotected: [], message, meaning: null };
}

function verified({ form, unprotected }: Payload, meaning: string): Verdict {
  const gaps = [...groupBy(unprotected, ({ cause }) => cause)].map(([cause, all]) => {
    const paths = all.slice(0, MOST_NAMED).map(({ path }) => path.slice(0, 100));
    const more = all.length > MOST_NAMED ? ` and ${all.length - MOST_NAMED} more` : '';
    return `Not protected, and so perhaps changed or added since it was signed: ${paths.join(', ')}${more}. ${GAPS[cause]}`;
  });
  const paths = unprotected.slice(0, 500).map(({ path }) => path);
  return { verified: true, form, unprotected: paths, message: [FORMS[form], ...gaps].join(' '), meaning };
}

/** Only ever on request: a crawl never does this. */
export async function verifySignatures(served: string, source: KeySource): Promise<SignatureResult[]> {
  const text = served.replace(/^\uFEFF/, '');
  const supplied = source.supplied === null ? null : keysIn(source.supplied);
  if (supplied?.length === 0)
    throw badInput(`The key must be a JWK, a JWK set or a PEM. ${whyNoKey(source.supplied ?? '')}`);
  const fetched = new Map<string, Promise<NamedKey[]>>();
  function keysFor(jku: unknown): NamedKey[] | Promise<NamedKey[]> {
    if (supplied) return supplied;
    if (typeof jku !== 'string')
      throw new Error('It has no jku, so it can be checked only against a key that you supply.');
    return getOrInsert(fetched, jku, () => fetchKeySet(jku, source));
  }

  let payloads: Payload[] | undefined;
  async function verdictOn(entry: JsonObject): Promise<Verdict> {
    try {
      payloads ??= payloadsOf(text);
      return await verifyOne(payloads, entry, keysFor, supplied ? MEANINGS.supplied : MEANINGS.jku);
    } catch (error) {
      return unverified(
        error instanceof RangeError ? 'The card is nested too deeply to be checked.' : messageOf(error),
      );
    }
  }

  const entries = arrayIn(objectIn(parseJson(text)).signatures).slice(0, 100);
  const unchecked = unverified(`Only the first ${MOST_SIGNATURES} signatures are checked.`);
  const results: SignatureResult[] = [];
  for (const [index, entry] of entries.entries())
    results.push({ index, ...(index < MOST_SIGNATURES ? await verdictOn(objectIn(entry)) : unchecked) });
  return results;
}

async function fetchKeySet(jku: string, { fetch, optOutFor }: KeySource): Promise<NamedKey[]> {
  const url = URL.parse(jku);
  const host = normaliseName(url?.hostname ?? '');
  if (url?.protocol !== 'https:' || url.port || url.username || url.password || !isPublicName(host))
    throw new Error(`Its jku, ${quote(jku)}, is not a plain public https:// address, so it was not fetched.`);
  if (optOutFor(host)) throw new Error(`Its jku is on ${host}, which has opted out, so it was not fetched.`);
  const { status, body } = await fetch(`https://${host}${url.pathname}${url.search}`, 0).catch(
    (error: unknown) => {
      throw new Error(`Its jku on ${host} could not be fetched, so it is unchecked. ${messageOf(error)}`);
    },
  );
  const keys = status === 200 ? keysIn(textOf(body)) : [];
  if (keys.length === 0)
    throw new Error(
      `Its jku answers ${status}, without a usable key.${status >= 300 && status < 400 ? ' A redirect is not followed.' : ''}`,
    );
  return keys;
}

async function verifyOne(
  payloads: readonly Payload[],
  entry: JsonObject,
  keysFor: (jku: unknown) => NamedKey[] | Promise<NamedKey[]>,
  meaning: string,
): Promise<Verdict> {
  const jws = { protected: stringIn(entry.protected) ?? '', signature: stringIn(entry.signature) ?? '' };
  const { alg, kid, jku } = protectedHeaderOf(entry);
  if (typeof alg !== 'string')
    return unverified('Its protected header cannot be read, or names no algorithm.');
  if (/^(none|HS)/i.test(alg))
    return unverified(`The algorithm ${quote(alg)} cannot prove anything to a third party.`);
  if (!ALGORITHM.test(alg)) {
    const message = `Canvass cannot check the algorithm ${quote(alg)}, so this says nothing about the card. For a signature that most clients can check, use ES256, RS256 or EdDSA.`;
    return { ...unverified(message), unsupported: true };
  }
  const keys = await keysFor(jku);
  const named = keys.filter((each) => each.kid === kid);
  let wasCompared = false;
  const noteFailure = (error: unknown): void =>
    void (wasCompared ||= codeOf(error) === 'ERR_JWS_SIGNATURE_VERIFICATION_FAILED');
  for (const payload of payloads) {
    const signed = { ...jws, payload: Buffer.from(payload.text).toString('base64url') };
    for (const { key } of named.length > 0 ? named : keys)
      if (await flattenedVerify(signed, key).catch(noteFailure)) return verified(payload, meaning);
  }
  if (!wasCompared)
    return unverified(
      `It could not be checked: no key is of the type and size that ${alg} needs, or the signature is malformed.`,
    );
  return { ...unverified(MISMATCH), isMismatch: true };
}

interface NamedKey {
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
function keysIn(text: string): NamedKey[] {
  const json = parseJson(text);
  if (isObject(json))
    return (Array.isArray(json.keys) ? json.keys : [json])
      .slice(0, MOST_KEYS)
      .filter(isObject)
      .flatMap((jwk) => attempt({ key: jwk as JsonWebKey, format: 'jwk' }, jwk.kid));
  const [, label, body = ''] = PEM.exec(text) ?? [];
  return attempt(`-----BEGIN ${label}-----\n${body.replace(/\\[rn]|\s/g, '')}\n-----END ${label}-----\n`);
}

function whyNoKey(text: string): string {
  if (text.includes('-----BEGIN')) return 'This PEM is cut short or damaged, or its key needs a passphrase.';
  if (isObject(parseJson(text))) return 'This JSON holds no whole public key of the type EC, OKP or RSA.';
  return /^\s*\{/.test(text)
    ? 'This JSON has a syntax error.'
    : 'It is none of these: a PEM begins with -----BEGIN, and a JWK with {.';
}
