import { execSync } from 'node:child_process';
import { createPrivateKey, generateKeyPairSync, randomBytes, type JsonWebKey } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, messageOf, unavailable } from '../../shared/basics/errors';
import { parseJson } from '../../shared/basics/json';
import { textOf } from '../../shared/basics/text';
import type { KeyPurpose } from '../../shared/settings/settings';
import { deletePath, replaceFile } from '../base/files';
import { signingKeyOf, type PublicJwk, type SigningKey } from './keys';

export interface KeyRecord {
  id: string;
  publicJwk: PublicJwk;
  createdAt: string;
  retiredAt: string | null;
  /** It prints the private key. Without one, the key is a file beside the ring. */
  command: string | null;
  /** The PATH with which the command first worked. An app that is started from the Dock has only a minimal one. */
  commandPath?: string;
  /** Marks the nonces of this key's signatures. It outlives the private key, and cannot sign. */
  nonceSecret: string;
  /** Whether a site has been sent its signature. If that was not recorded, it is assumed. */
  hasSigned?: boolean;
  /** It was in use when its backup was made, and its command was not restored. */
  awaitsCommand?: boolean;
}

/** Where the public half of every key is noted, apart from the keys themselves. */
export interface KeyRegister {
  of: (purpose: KeyPurpose) => { id: string; x: string | null }[];
  add: (purpose: KeyPurpose, id: string, x: string) => void;
}

export const OVERLAP_MS = 72 * 3_600_000;
const COMMAND_PATIENCE_MS = 60_000;
const CLAIM_WAITS = 500;
const CLAIM_WAIT_MS = 10;
/** RFC 9421 publishes this key's private half, so anyone can sign with it. */
const PUBLIC_TEST_KEY = 'poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U';

export function isPublished({ retiredAt }: KeyRecord): boolean {
  return retiredAt === null || Date.now() < Date.parse(retiredAt) + OVERLAP_MS;
}

/** The current and past keys for one purpose, newest first. The first is made on first use. */
export class KeyRing {
  private readonly file: string;
  private readonly opened = new Map<string, SigningKey>();

  constructor(
    private readonly folder: string,
    readonly purpose: KeyPurpose,
    private readonly register: KeyRegister,
  ) {
    this.file = join(folder, `${purpose}.json`);
  }

  records(): KeyRecord[] {
    if (!existsSync(this.file)) return [];
    const records = parseJson(readFileSync(this.file, 'utf8'));
    if (!Array.isArray(records))
      throw unavailable(`The key file ${this.file} is damaged. Put it back from a backup.`);
    return records as KeyRecord[];
  }

  /** The keys that this folder once had, and whose records are gone. Newest first. */
  lost(): ReturnType<KeyRegister['of']> {
    const records = this.records();
    return this.register.of(this.purpose).filter(({ id }) => !records.some((record) => record.id === id));
  }

  /** What is missing, if nothing can be signed until the operator acts. */
  describeLoss(): string | null {
    const [current] = this.records();
    const isThere = current
      ? current.command !== null || existsSync(this.pemFile(current.id))
      : this.lost().length === 0;
    if (isThere) return null;
    return `The ${this.purpose} key ${(current ?? this.lost()[0])?.id.slice(0, 8)}… is missing from ${this.folder}, so nothing is signed with it.`;
  }

  /** Notes the keys that the register lacks, as after an upgrade. */
  updateRegister(): void {
    const noted = this.register.of(this.purpose);
    // A damaged ring is reported when a key is needed.
    const records = existsSync(this.file) && parseJson(readFileSync(this.file, 'utf8'));
    for (const { id, publicJwk } of Array.isArray(records) ? (records as KeyRecord[]).reverse() : [])
      if (!noted.some((key) => key.id === id && key.x)) this.register.add(this.purpose, id, publicJwk.x);
  }

  current(): SigningKey & KeyRecord {
    return this.open(this.published()[0] as KeyRecord);
  }

  /** The current key, noted as one that sites have seen. */
  forSigning(): SigningKey & KeyRecord {
    const key = this.current();
    if (!key.hasSigned)
      this.save(
        this.records().map((record) => (record.id === key.id ? { ...record, hasSigned: true } : record)),
      );
    return key;
  }

  /** The current key, and those retired in the last 72 hours. Older ones lose their private half here. */
  published(): KeyRecord[] {
    if (!existsSync(this.file)) this.makeFirst();
    const records = this.records();
    for (const record of records) if (!isPublished(record)) deletePath(this.pemFile(record.id));
    return records.filter(isPublished);
  }

  /** With a command, the new key is whatever that prints. */
  rotate(command: string | null = null): KeyRecord {
    const made = this.make(command);
    const retiredAt = new Date().toISOString();
    const earlier = this.records();
    const same = earlier.find(({ id }) => id === made.id);
    // Giving the command of the current key again only updates the command.
    if (same && !same.awaitsCommand && same.retiredAt !== null)
      throw badInput('That command gives a key that has been used before. Point it at a new one.');
    const record = same
      ? { ...same, command, commandPath: made.commandPath, retiredAt: null, awaitsCommand: false }
      : made;
    const others = earlier.filter((old) => old !== same);
    this.save([record, ...others.map((old) => ({ ...old, retiredAt: old.retiredAt ?? retiredAt }))]);
    return record;
  }

  open(record: KeyRecord): SigningKey & KeyRecord {
    if (!this.opened.has(record.id) && record.retiredAt === null) this.refuseIfLost();
    const key = this.opened.get(record.id) ?? this.load(record);
    if (key.id !== record.id)
      throw unavailable(
        `The ${this.purpose} key is no longer ${record.id}. To use the new one, rotate the key.`,
      );
    this.opened.set(record.id, key);
    return { ...record, ...key };
  }

  /** For a restore. A new key is made if none of these is current. */
  replace(records: readonly KeyRecord[], pems: ReadonlyMap<string, Uint8Array>): void {
    for (const [id, pem] of pems) this.writePem(id, pem);
    this.save(records[0]?.retiredAt === null ? [...records] : [this.make(null), ...records]);
  }

  /** Signs with another folder's keys from now on. Its own become past keys. */
  adopt(from: KeyRing): void {
    for (const { id, x } of from.lost()) if (x) this.register.add(this.purpose, id, x);
    const theirs = from.records();
    if (theirs.length === 0) return;
    const files = theirs
      .map(({ id }) => [id, from.pemFile(id)] as const)
      .filter(([, file]) => existsSync(file));
    const own = this.records().filter(({ id }) => !theirs.some((record) => record.id === id));
    this.replace(
      [...theirs, ...own.map((record) => ({ ...record, retiredAt: record.retiredAt ?? record.createdAt }))],
      new Map(files.map(([id, file]) => [id, readFileSync(file)])),
    );
  }

  private refuseIfLost(): void {
    const loss = this.describeLoss();
    if (loss)
      throw unavailable(
        `${loss} Put that folder back, or restore a backup. Or make a new key, and publish it.`,
        `To make one, run: canvass identity rotate --key ${this.purpose}`,
      );
  }

  private make(command: string | null): KeyRecord {
    const key = command ? this.load({ command, id: '' }) : this.generate();
    return {
      id: key.id,
      publicJwk: key.publicJwk,
      createdAt: new Date().toISOString(),
      retiredAt: null,
      command,
      ...(command && { commandPath: process.env.PATH }),
      nonceSecret: randomBytes(32).toString('hex'),
      hasSigned: false,
    };
  }

  private generate(): SigningKey {
    const { privateKey } =
      this.purpose === 'agent-id'
        ? generateKeyPairSync('ec', { namedCurve: 'P-256' })
        : generateKeyPairSync('ed25519');
    const key = signingKeyOf(privateKey);
    this.writePem(key.id, privateKey.export({ type: 'pkcs8', format: 'pem' }));
    return key;
  }

  private load({ command, commandPath, id }: Pick<KeyRecord, 'command' | 'commandPath' | 'id'>): SigningKey {
    const source = command ? `the command for the ${this.purpose} key` : this.pemFile(id);
    let key: SigningKey;
    try {
      const text = command
        ? execSync(command, {
            encoding: 'utf8',
            env: { ...process.env, ...(commandPath && { PATH: commandPath }) },
            timeout: COMMAND_PATIENCE_MS,
            stdio: ['ignore', 'pipe', 'pipe'],
          })
        : textOf(readFileSync(source));
      const jwk = parseJson(text);
      key = signingKeyOf(createPrivateKey(jwk ? { key: jwk as JsonWebKey, format: 'jwk' } : text));
    } catch (error) {
      throw unavailable(
        `Cannot get a private key, as PEM or JWK, from ${source}: ${messageOf(error).trim()}${command && id ? ` If the command works in a terminal, run this there: canvass identity rotate --key ${this.purpose} --key-command "…"` : ''}`,
      );
    }
    const curve = this.purpose === 'agent-id' ? 'P-256' : 'Ed25519';
    if (key.publicJwk.crv !== curve) throw badInput(`The key from ${source} must be ${curve}.`);
    if (key.id === PUBLIC_TEST_KEY)
      throw badInput(`The key from ${source} is the public test key of RFC 9421. Use one of your own.`);
    return key;
  }

  /** Two processes that start together must end up with one key. Making a folder is exclusive on every file system. */
  private makeFirst(): void {
    const claim = `${this.file}.claim`;
    this.refuseIfLost();
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    // A claim that outlasts the wait was left by a process that died.
    for (let waits = 0; !mkdirSync(claim, { recursive: true }) && waits < CLAIM_WAITS; waits++)
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, CLAIM_WAIT_MS);
    try {
      if (!existsSync(this.file)) this.save([this.make(null)]);
    } finally {
      deletePath(claim);
    }
  }

  private save(records: KeyRecord[]): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    replaceFile(this.file, JSON.stringify(records, null, 2), 0o600);
    this.updateRegister();
  }

  private writePem(id: string, content: string | Uint8Array): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.pemFile(id), content, { mode: 0o600, flush: true });
  }

  private pemFile(id: string): string {
    return join(this.folder, `${this.purpose}-${id}.pem`);
  }
}
