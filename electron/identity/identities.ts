import { Problem } from '../../shared/errors';
import type { KeyInfo, KeyPurpose } from '../../shared/keys';
import { userAgentOf, type Identity, type IdentityInput } from '../../shared/settings';
import type { Header } from '../../shared/trace';
import type { Bot } from '../census/check';
import { VERSION } from '../package-info';
import type { SettingsStore } from '../store/settings-store';
import { identityFrom } from './identity-rules';
import { KeyRing, OVERLAP_MS, isPublished } from './key-ring';
import type { PublicJwk } from './keys';
import { freshStamp, signRequest } from './web-bot-auth';

export interface KeyDirectory {
  keys: (PublicJwk & { kid: string; use: 'sig'; exp?: number })[];
}

export interface NamedBot extends Bot {
  /** Null for the unsigned bot that probes when there is no identity. */
  keyId: string | null;
}

const ACCEPT_ENCODING: Header = ['Accept-Encoding', 'gzip, br'];

export const HOW_TO_SET_IDENTITY =
  'Set one in Settings, or with: canvass identity set --token MyBot --bot-version 1.0 --policy-url https://example.org/bot';

/** Who the operator says the bot is, and the keys that prove it. */
export class Identities {
  readonly keys: Record<KeyPurpose, KeyRing>;

  constructor(
    private readonly settings: SettingsStore,
    keyFolder: string,
  ) {
    this.keys = {
      census: new KeyRing(keyFolder, 'census'),
      agent: new KeyRing(keyFolder, 'agent'),
      'agent-id': new KeyRing(keyFolder, 'agent-id'),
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
      `Sites must be able to tell who is asking, so this needs an identity. ${HOW_TO_SET_IDENTITY}`,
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

  keyInfo(): KeyInfo[] {
    this.keys.census.published();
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

  bot(identity: Identity | null = this.get()): NamedBot {
    if (!identity) {
      const userAgent = `CanvassBot/${VERSION}`;
      return {
        token: 'CanvassBot',
        userAgent,
        keyId: null,
        headersFor: () => [['User-Agent', userAgent], ACCEPT_ENCODING],
      };
    }
    const key = this.keys.census.current();
    const userAgent = userAgentOf(identity);
    const agent = { origin: identity.signatureAgent, form: identity.signatureForm };
    return {
      token: identity.token,
      userAgent,
      keyId: key.id,
      headersFor: (host) => [
        ['User-Agent', userAgent],
        ACCEPT_ENCODING,
        ...signRequest(host, key, agent, freshStamp(host, key.nonceSecret)),
      ],
    };
  }
}
