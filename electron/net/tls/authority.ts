import { generateKeyPairSync, randomBytes, sign } from 'node:crypto';

// The part of ASN.1 DER that an X.509 certificate needs. Node cannot write certificates, and @peculiar/x509 takes
// half a second to load and 4 ms for each one, which a simulated web of thousands of sites cannot afford.

function element(tag: number, content: Buffer): Buffer {
  const size = content.length;
  if (size < 0x80) return Buffer.concat([Buffer.of(tag, size), content]);
  const sizeBytes = size < 0x100 ? [size] : [size >> 8, size & 0xff];
  return Buffer.concat([Buffer.of(tag, 0x80 | sizeBytes.length, ...sizeBytes), content]);
}

function base128(value: number): number[] {
  const digits = [value & 0x7f];
  for (let rest = value >> 7; rest > 0; rest >>= 7) digits.unshift(0x80 | (rest & 0x7f));
  return digits;
}

const der = {
  true: element(0x01, Buffer.of(0xff)),
  integer: (bytes: Buffer): Buffer => element(0x02, bytes),
  bits: (bytes: Buffer): Buffer => element(0x03, Buffer.concat([Buffer.of(0), bytes])),
  octets: (bytes: Buffer): Buffer => element(0x04, bytes),
  text: (text: string): Buffer => element(0x0c, Buffer.from(text)),
  time(date: Date): Buffer {
    const digits = date.toISOString().replace(/[-T:]|\.\d+/g, '');
    return element(0x17, Buffer.from(digits.slice(2)));
  },
  sequence: (...items: Buffer[]): Buffer => element(0x30, Buffer.concat(items)),
  set: (item: Buffer): Buffer => element(0x31, item),
  explicit: (index: number, item: Buffer): Buffer => element(0xa0 | index, item),
  implicit: (index: number, bytes: Buffer): Buffer => element(0x80 | index, bytes),
  oid(dotted: string): Buffer {
    const [first = 0, second = 0, ...rest] = dotted.split('.').map(Number);
    return element(0x06, Buffer.from([40 * first + second, ...rest].flatMap(base128)));
  },
};

const DAY_MS = 86_400_000;
const VERSION_3 = der.explicit(0, der.integer(Buffer.of(2)));
const ECDSA_WITH_SHA256 = der.sequence(der.oid('1.2.840.10045.4.3.2'));
const COMMON_NAME = der.oid('2.5.4.3');
const ALTERNATIVE_NAMES = der.oid('2.5.29.17');
const IS_AUTHORITY = der.sequence(der.oid('2.5.29.19'), der.true, der.octets(der.sequence(der.true)));

function distinguishedName(commonName: string): Buffer {
  return der.sequence(der.set(der.sequence(COMMON_NAME, der.text(commonName.slice(0, 64)))));
}

/** A certificate authority that lives as long as one simulated web, or one governed browser. Its key is never written down. */
export class Authority {
  readonly certificate: string;
  /** All its sites share one key. */
  readonly siteKey: string;
  private readonly keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  private readonly sitePublicKey: Buffer;
  /** What a site sends after its own certificate: nothing under a root, and else every authority below the root. */
  private readonly chain: string;

  constructor(
    private readonly name: string,
    parent?: Authority,
  ) {
    const site = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    this.siteKey = site.privateKey.export({ type: 'sec1', format: 'pem' }).toString();
    this.sitePublicKey = site.publicKey.export({ type: 'spki', format: 'der' });
    this.certificate = (parent ?? this).sign(
      name,
      this.keys.publicKey.export({ type: 'spki', format: 'der' }),
      IS_AUTHORITY,
      365,
    );
    this.chain = parent ? this.certificate + parent.chain : '';
  }

  issue(hosts: readonly string[], daysLeft: number): string {
    const names = der.sequence(...hosts.map((host) => der.implicit(2, Buffer.from(host))));
    const extension = der.sequence(ALTERNATIVE_NAMES, der.octets(names));
    return this.sign(hosts[0] ?? '', this.sitePublicKey, extension, daysLeft) + this.chain;
  }

  private sign(subject: string, publicKey: Buffer, extension: Buffer, daysLeft: number): string {
    const serial = der.integer(Buffer.concat([Buffer.of(1), randomBytes(11)]));
    const validity = der.sequence(
      ...[-30, daysLeft].map((days) => der.time(new Date(Date.now() + days * DAY_MS))),
    );
    const content = der.sequence(
      VERSION_3,
      serial,
      ECDSA_WITH_SHA256,
      distinguishedName(this.name),
      validity,
      distinguishedName(subject),
      publicKey,
      der.explicit(3, der.sequence(extension)),
    );
    const signed = der.sequence(
      content,
      ECDSA_WITH_SHA256,
      der.bits(sign('sha256', content, this.keys.privateKey)),
    );
    return [
      '-----BEGIN CERTIFICATE-----',
      ...(signed.toString('base64').match(/.{1,64}/g) ?? []),
      '-----END CERTIFICATE-----',
      '',
    ].join('\n');
  }
}
