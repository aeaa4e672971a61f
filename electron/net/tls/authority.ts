import { generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { der } from './der';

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
