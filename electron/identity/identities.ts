import { Problem } from '../../shared/basics/errors';
import type { KeyInfo, KeyPurpose, MissingKey } from '../../shared/settings/keys';
import type { Identity, IdentityInput } from '../../shared/settings/settings';
import { identityFrom } from './identity-rules';
import { KeyRing, OVERLAP_MS, isPublished, type KeyRegister } from './key-ring';
import type { PublicJwk } from './keys';
import type { Credentials } from './bot';

export interface KeyDirectory {
  keys: (PublicJwk & { kid: string; use: 'sig'; exp?: number })[];
}

export interface IdentityStore {
  get: (key: 'identity') => Identity | null;
  set: (key: 'identity', identity: Identity) => void;
}

export const HOW_TO_SET_IDENTITY =
  'Set one in Settings, or with: canvass identity set --token YourBotName --bot-version 1.0 --policy-url https://example.org/bot --contact you@example.org';

/** Who the operator says the bot is, and the keys that prove it. */
export class Identities {
  readonly keys: Record<KeyPurpose, KeyRing>;

  constructor(
    private readonly settings: IdentityStore,
    keyFolder: string,
    register: KeyRegister,
  ) {
    this.keys = {
      census: new KeyRing(keyFolder, 'census', register),
      agent: new KeyRing(keyFolder, 'agent', register),
      'agent-id': new KeyRing(keyFolder, 'agent-id', register),
    };
  }

  get(): Identity | null {
    return this.settings.get('identity');
  }

  require(): Identity {
    const identity = this.get();
    if (identity) return identity;
    throw new Problem(
      'no-identity',
      `This needs an identity, so that sites can tell who is sending the requests. ${HOW_TO_SET_IDENTITY}`,
    );
  }

  set(input: IdentityInput): Identity {
    const identity = identityFrom(input);
    this.settings.set('identity', identity);
    return identity;
  }

  directory(purpose: KeyPurpose = 'census'): KeyDirectory {
    const keys = this.keys[purpose].published().map(({ id, publicJwk, retiredAt }) => ({
      ...publicJwk,
      kid: id,
      use: 'sig' as const,
      ...(retiredAt && { exp: Math.floor((Date.parse(retiredAt) + OVERLAP_MS) / 1000) }),
    }));
    return { keys };
  }

  missingKeys(): MissingKey[] {
    return Object.values(this.keys).flatMap((ring) => {
      const message = ring.describeLoss();
      return message ? [{ purpose: ring.purpose, message }] : [];
    });
  }

  /** Takes the keys of the data folder that was in use before. */
  adopt(from: Identities): void {
    for (const ring of Object.values(this.keys)) ring.adopt(from.keys[ring.purpose]);
  }

  keyInfo(): KeyInfo[] {
    if (!this.keys.census.describeLoss()) this.keys.census.published();
    return Object.values(this.keys).flatMap((ring) =>
      ring.records().map((record): KeyInfo => {
        const { id, createdAt, retiredAt, command } = record;
        return {
          id,
          purpose: ring.purpose,
          source: command ? 'command' : 'file',
          createdAt,
          retiredAt,
          isPublished: isPublished(record),
        };
      }),
    );
  }

  /** Null without an identity. */
  credentials(identity: Identity | null = this.get()): Credentials | null {
    return identity && { identity, key: this.keys.census.current() };
  }

  /** The same, for requests to sites. */
  signer(identity: Identity | null = this.get()): Credentials | null {
    return identity && { identity, key: this.keys.census.forSigning() };
  }
}
