import { badInput, Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type {
  Identity,
  IdentityInput,
  KeyInfo,
  KeyPurpose,
  MissingKey,
} from '../../shared/settings/settings';
import { isTooWide, networksIn } from '../base/networks';
import type { Credentials } from './bot';
import { KeyRing, OVERLAP_MS, isPublished, type KeyRegister } from './key-ring';
import type { PublicJwk } from './keys';

/** The operator whose published method Canvass follows. */
const METHOD_AUTHOR = { token: 'emissarbot', host: /(^|\.)emissar\.ai$/ };

function httpsUrl(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (
    url?.protocol !== 'https:' ||
    url.username ||
    url.password ||
    /["\\]/.test(url.href) ||
    url.href.length > 300
  ) {
    throw badInput(
      `The ${what} ${quote(text)} must be a plain https:// address, such as https://example.org/bot.`,
    );
  }
  return url;
}

/** Checks what the operator typed. All of it ends up in request headers. */
export function identityFrom(input: IdentityInput): Identity {
  const token = input.token.trim();
  const version = input.version.trim();
  const contact = input.contact?.trim() || null;
  if (!/^[A-Za-z_-]{1,64}$/.test(token)) {
    throw badInput(
      `The bot name ${quote(token)} must be letters, "_" and "-" only, as robots.txt requires, such as YourBotName.`,
    );
  }
  if (!/^[\w.+-]{1,32}$/.test(version))
    throw badInput(`The version ${quote(version)} must be letters, digits and dots, such as 1.0.`);
  const policy = httpsUrl(input.policyUrl.trim(), 'policy URL');
  if (token.toLowerCase() === METHOD_AUTHOR.token || METHOD_AUTHOR.host.test(policy.hostname)) {
    throw badInput("That is another operator's bot. Choose a bot name and a policy URL of your own.");
  }
  if (contact !== null && !/^[^\s@<>"]+@[^\s@<>"]+\.[^\s@<>"]+$/.test(contact))
    throw badInput(`The contact ${quote(contact)} is not an email address.`);
  const addresses = (input.addresses ?? []).filter(Boolean).flatMap((entry) => {
    const networks = networksIn(entry.trim());
    if (networks.length > 0 && !networks.some(isTooWide)) return networks;
    throw badInput(`${quote(entry)} is not an IP address, or a range such as 192.0.2.0/24.`);
  });
  return {
    token,
    version,
    // A bracket would end the user agent's comment.
    policyUrl: policy.href.replaceAll('(', '%28').replaceAll(')', '%29'),
    signatureAgent: input.signatureAgent?.trim()
      ? httpsUrl(input.signatureAgent.trim(), 'key directory site').origin
      : policy.origin,
    signatureForm: input.signatureForm ?? 'string',
    contact,
    ...(addresses.length > 0 && { addresses: [...new Set(addresses)] }),
  };
}

export interface KeyDirectory {
  keys: (PublicJwk & { kid: string; use: 'sig'; exp?: number })[];
}

interface IdentityStore {
  get: (key: 'identity') => Identity | null;
  set: (key: 'identity', identity: Identity) => void;
}

export const HOW_TO_SET_IDENTITY =
  'To set one here, run: canvass identity set --token YourBotName --bot-version 1.0 --policy-url https://example.org/bot --contact you@example.org';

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
      `This needs an identity, so that sites can tell who is sending the requests. Set one in Settings.`,
      HOW_TO_SET_IDENTITY,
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
      ring.records().map((record): KeyInfo => ({
        id: record.id,
        purpose: ring.purpose,
        source: record.command ? 'command' : 'file',
        createdAt: record.createdAt,
        retiredAt: record.retiredAt,
        isPublished: isPublished(record),
      })),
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
