import { ORIGIN_INTERVAL_MS } from '../census/method';

export const SIGNATURE_FORMS = ['string', 'dictionary', 'directory-url'] as const;
export type SignatureForm = (typeof SIGNATURE_FORMS)[number];

export interface Identity {
  token: string;
  version: string;
  policyUrl: string;
  /** The origin that serves the key directory. */
  signatureAgent: string;
  signatureForm: SignatureForm;
  /** Where a site's owner can write. */
  contact: string | null;
  /** The IP addresses and ranges from which the operator says that requests come. */
  addresses?: string[];
}

type Essentials = Pick<Identity, 'token' | 'version' | 'policyUrl'>;
export type IdentityInput = Essentials & Partial<Identity> & { contact?: string };

/** What would set the same identity again. A key directory on the policy page's site moves with that page. */
export function inputOf(identity: Identity): Required<IdentityInput> {
  const { policyUrl, signatureAgent, contact, addresses = [] } = identity;
  const isApart = signatureAgent !== new URL(policyUrl).origin;
  return { ...identity, signatureAgent: isApart ? signatureAgent : '', contact: contact ?? '', addresses };
}

export function userAgentOf({ token, version, policyUrl }: Essentials): string {
  return `${token}/${version} (+${policyUrl})`;
}

export function policyHostOf({ policyUrl }: Identity): string {
  return new URL(policyUrl).hostname;
}

/** These change where packets go, and never what the rules decide. */
export interface NetworkSettings {
  dnsServer: string | null;
  caFile: string | null;
  httpsPort: number;
  allowNets: string[];
  originIntervalMs: number;
}

/** The same, by the names of the command line's flags. */
export interface NetworkOptions {
  dnsServer?: string;
  /** The path of a PEM file. */
  ca?: string;
  httpsPort?: number;
  allowNet?: string[];
  originInterval?: number;
}

export const DEFAULT_NETWORK: NetworkSettings = {
  dnsServer: null,
  caFile: null,
  httpsPort: 443,
  allowNets: [],
  originIntervalMs: ORIGIN_INTERVAL_MS,
};

/** The census signs its requests with the first. Governed visits sign theirs with the second, and AgentID tokens with the third. */
export const KEY_PURPOSES = ['census', 'agent', 'agent-id'] as const;
export type KeyPurpose = (typeof KEY_PURPOSES)[number];

export interface KeyInfo {
  id: string;
  purpose: KeyPurpose;
  source: 'file' | 'command';
  createdAt: string;
  retiredAt: string | null;
  isPublished: boolean;
}

/** A key that should sign, and whose file is gone. */
export interface MissingKey {
  purpose: KeyPurpose;
  message: string;
}
