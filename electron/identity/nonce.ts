import { hash, randomBytes } from 'node:crypto';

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

export function makeNonce(secret: string, created: number, host: string): string {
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
