import { createPublicKey, hash, type KeyObject } from 'node:crypto';

export type PublicJwk = {
  kty: string;
  crv: string;
  x: string;
  y?: string;
};

export interface SigningKey {
  /** The RFC 7638 thumbprint. */
  id: string;
  privateKey: KeyObject;
  publicJwk: PublicJwk;
}

export function thumbprint({ crv, kty, x, y }: PublicJwk): string {
  return hash('sha256', JSON.stringify({ crv, kty, x, y }), 'base64url');
}

export function signingKeyOf(privateKey: KeyObject): SigningKey {
  const { kty = '', crv = '', x = '', y } = createPublicKey(privateKey).export({ format: 'jwk' });
  const publicJwk = { kty, crv, x, ...(y && { y }) };
  return { id: thumbprint(publicJwk), privateKey, publicJwk };
}

export const jwkOf = (x: string): PublicJwk => ({ kty: 'OKP', crv: 'Ed25519', x });
