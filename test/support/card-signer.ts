import { generateKeyPairSync } from 'node:crypto';
import { FlattenedSign } from 'jose';
import { payloadsOf } from '../../electron/cards/signed-payload';

/** A fresh key. `signed` gives the card with a signature whose key set is at `/jwks` on `host`. */
export function cardSigner() {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const jwks = { keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'k' }] };
  async function signed(card, host, form = 0) {
    const jws = await new FlattenedSign(Buffer.from(payloadsOf(JSON.stringify(card))[form].text))
      .setProtectedHeader({ alg: 'ES256', kid: 'k', jku: `https://${host}/jwks` })
      .sign(privateKey);
    return { ...card, signatures: [{ protected: jws.protected, signature: jws.signature }] };
  }
  return { publicKey, jwks, signed };
}
