import { createPrivateKey, generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Problem, codeOf, messageOf } from '../../shared/errors';
import { signingKeyOf, type SigningKey } from './keys';

/** RFC 9421 publishes this key's private half, so anyone can sign with it. */
const PUBLIC_TEST_KEY = 'poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U';

/** The census's Ed25519 key: an owner-only file, made on first use. */
export class KeyRing {
  private readonly file: string;

  constructor(private readonly folder: string) {
    this.file = join(folder, 'census.pem');
  }

  current(): SigningKey {
    if (!existsSync(this.file)) this.create();
    const key = this.read();
    if (key.id === PUBLIC_TEST_KEY)
      throw new Problem(
        'bad-input',
        `${this.file} is the public test key of RFC 9421. Delete it to get a key of your own.`,
      );
    return key;
  }

  private read(): SigningKey {
    try {
      return signingKeyOf(createPrivateKey(readFileSync(this.file)));
    } catch (error) {
      throw new Problem('unavailable', `Cannot read the signing key ${this.file}: ${messageOf(error)}`);
    }
  }

  private create(): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const draft = join(this.folder, `${randomUUID()}.tmp`);
    writeFileSync(draft, generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }), {
      mode: 0o600,
      flush: true,
    });
    try {
      // A link never overwrites, so two processes that start together end up with one key.
      linkSync(draft, this.file);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(draft);
    }
  }
}
