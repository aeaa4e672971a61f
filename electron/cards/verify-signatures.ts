import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { flattenedVerify } from 'jose';
import { Problem, messageOf } from '../../shared/errors';
import { quote } from '../../shared/format';
import { arrayIn, isObject, objectIn, parseJson, stringIn, type JsonObject } from '../../shared/json';
import type { SignatureResult } from '../../shared/validation';
import { isPublicName, normaliseName } from '../census/names';
import type { Fetcher } from '../net/fetcher';
import { payloadsOf, type Payload } from './signed-payload';

export interface KeySource {
  /** A JWK, a JWK set or a PEM. Without one, each signature's `jku` is fetched. */
  supplied: string | null;
  fetch: Fetcher;
  optOutFor: (host: string) => string | null;
}

const MOST_SIGNATURES = 5;
const MOST_KEYS = 20;

const FORMS: Record<Payload['form'], string> = {
  specification: "It matches the card in the specification's canonical form.",
  'as-served':
    "It matches the card as served, with default values that the specification's form drops. A strict verifier will reject it.",
  sdk: "It matches only the JavaScript SDK's form, which leaves out empty values and all fields unknown to v1.0. Those, such as a v0.3 url, are not protected.",
};

const MEANINGS = {
  supplied:
    'This proves that the holder of the key that you gave signed this content. It proves who that is only as far as you trust where the key came from, and says nothing of how the agent behaves.',
  jku: 'This proves only that the content was signed with a key that the card itself points to. Whoever can change the card can change that too, so it proves no identity unless you already trust that address.',
};

function keysIn(text: string): { kid: unknown; key: KeyObject }[] {
  const json = parseJson(text);
  if (!isObject(json)) return [{ kid: undefined, key: createPublicKey(text) }];
  const jwks = (Array.isArray(json.keys) ? json.keys : [json]).slice(0, MOST_KEYS).filter(isObject);
  return jwks
    .filter(({ kty }) => ['OKP', 'EC', 'RSA'].includes(String(kty)))
    .map((jwk) => ({ kid: jwk.kid, key: createPublicKey({ key: jwk as JsonWebKey, format: 'jwk' }) }));
}

/** Only ever on request: a crawl never does this. */
export async function verifySignatures(text: string, source: KeySource): Promise<SignatureResult[]> {
  const card = objectIn(parseJson(text.replace(/^\uFEFF/, '')));
  try {
    if (source.supplied !== null && keysIn(source.supplied).length === 0)
      throw new Error('it holds no public key');
  } catch (error) {
    throw new Problem('bad-input', `The key must be a JWK, a JWK set or a PEM: ${messageOf(error)}`);
  }
  const fetched = new Map<string, Promise<string>>();
  const keySetAt = (jku: string): Promise<string> =>
    fetched.get(jku) ?? (fetched.set(jku, fetchKeySet(jku, source)).get(jku) as Promise<string>);

  const results: SignatureResult[] = [];
  for (const [index, entry] of arrayIn(card.signatures).slice(0, 100).entries()) {
    try {
      if (index >= MOST_SIGNATURES)
        throw new Error(`Only the first ${MOST_SIGNATURES} signatures are checked.`);
      const form = await verifyOne(card, objectIn(entry), source.supplied, keySetAt);
      results.push({
        index,
        verified: true,
        message: FORMS[form],
        meaning: source.supplied === null ? MEANINGS.jku : MEANINGS.supplied,
      });
    } catch (error) {
      results.push({ index, verified: false, message: messageOf(error), meaning: null });
    }
  }
  return results;
}

async function fetchKeySet(jku: string, { fetch, optOutFor }: KeySource): Promise<string> {
  const url = URL.canParse(jku) ? new URL(jku) : null;
  const host = normaliseName(url?.hostname ?? '');
  if (url?.protocol !== 'https:' || url.port || url.username || url.password || !isPublicName(host))
    throw new Error(`Its jku, ${quote(jku)}, is not a plain public https:// address, so it was not fetched.`);
  if (optOutFor(host)) throw new Error(`Its jku is on ${host}, which has opted out, so it was not fetched.`);
  const { status, body } = await fetch(`https://${host}${url.pathname}${url.search}`, 0);
  if (status !== 200 || !isObject(parseJson(body.toString())))
    throw new Error(`Its jku answers ${status}, without a key set.`);
  return body.toString();
}

async function verifyOne(
  card: JsonObject,
  entry: JsonObject,
  supplied: string | null,
  keySetAt: (jku: string) => Promise<string>,
): Promise<Payload['form']> {
  const jws = { protected: stringIn(entry.protected) ?? '', signature: stringIn(entry.signature) ?? '' };
  const { alg, kid, jku } = objectIn(parseJson(Buffer.from(jws.protected, 'base64url').toString()));
  if (typeof alg !== 'string') throw new Error('Its protected header cannot be read, or names no algorithm.');
  if (/^(none|HS)/i.test(alg))
    throw new Error(`The algorithm ${quote(alg)} cannot prove anything to a third party.`);
  if (supplied === null && typeof jku !== 'string')
    throw new Error('It has no jku, so it can be checked only against a key that you supply.');

  const keys = keysIn(supplied ?? (await keySetAt(String(jku))));
  const named = keys.filter((each) => each.kid === kid);
  for (const { form, text } of payloadsOf(card)) {
    for (const { key } of named.length > 0 ? named : keys) {
      if (
        await flattenedVerify({ ...jws, payload: Buffer.from(text).toString('base64url') }, key).catch(
          () => null,
        )
      )
        return form;
    }
  }
  throw new Error('It does not match: the card has changed since it was signed, or the key is another.');
}
