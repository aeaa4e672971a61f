import { Problem } from '../../shared/errors';
import { userAgentOf, type Identity, type IdentityInput } from '../../shared/settings';
import type { Header } from '../../shared/trace';
import type { Bot } from '../census/check';
import { VERSION } from '../package-info';
import type { SettingsStore } from '../store/settings-store';
import { identityFrom } from './identity-rules';
import type { KeyRing } from './key-ring';
import type { PublicJwk } from './keys';
import { signRequest } from './web-bot-auth';

export interface KeyDirectory {
  keys: (PublicJwk & { kid: string; use: 'sig' })[];
}

export interface NamedBot extends Bot {
  /** Null for the unsigned bot that probes when there is no identity. */
  keyId: string | null;
}

const ACCEPT_ENCODING: Header = ['Accept-Encoding', 'gzip, br'];

export const HOW_TO_SET_IDENTITY =
  'Set one in Settings, or with: canvass identity set --token MyBot --bot-version 1.0 --policy-url https://example.org/bot';

/** Who the operator says the bot is, and the key that proves it. */
export class Identities {
  constructor(
    private readonly settings: SettingsStore,
    readonly keys: KeyRing,
  ) {}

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

  directory(): KeyDirectory {
    const { id, publicJwk } = this.keys.current();
    return { keys: [{ ...publicJwk, kid: id, use: 'sig' }] };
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
    const key = this.keys.current();
    const userAgent = userAgentOf(identity);
    const agent = { origin: identity.signatureAgent, form: identity.signatureForm };
    return {
      token: identity.token,
      userAgent,
      keyId: key.id,
      headersFor: (host) => [['User-Agent', userAgent], ACCEPT_ENCODING, ...signRequest(host, key, agent)],
    };
  }
}
