import { createHmac } from 'node:crypto';
import { getDomainWithoutSuffix } from 'tldts';
import type { Identity, SignatureForm } from '../../shared/settings/settings';
import type { AgentSettings } from '../../shared/visits/visits';
import type { KeyRing } from './key-ring';

/** The browser agent's public face. */
export interface Agent {
  /** `vendor-product`, which also selects its groups in robots.txt and agents.txt. */
  name: string;
  version: string;
  owner: string;
  /** What follows the browser's own user agent. */
  suffix: string;
  /** It serves the agent's keys. Web Bot Auth wants it apart from the crawler's. */
  origin: string;
  signatureForm: SignatureForm;
}

export const AGENT_NAME = /^[a-z][a-z_]*(-[a-z_]+)+$/;
export const JWKS_PATH = '/.well-known/jwks.json';

export const REPORTS_PATH = '/reports/';
export const REPORT_NAME = /^[0-9a-f]{32}\.html$/;

/** An HMAC-SHA-256 of the parts, in hex. The first part starts with a word that names the purpose. */
export type Digest = (...parts: (string | Buffer)[]) => string;

/** Keyed by the oldest key's secret, so that a digest outlasts rotations, and what it stands for cannot be guessed. */
export function agentDigest(ring: KeyRing): Digest {
  const { nonceSecret } = ring.records().findLast(({ hasSigned }) => hasSigned !== false) ?? ring.current();
  return (...parts) =>
    parts.reduce((hmac, part) => hmac.update(part), createHmac('sha256', nonceSecret)).digest('hex');
}

/** Only the host itself is told this address, and nobody can derive it. */
export function reportUrl({ origin }: Agent, digestOf: Digest, host: string): string {
  return `${origin}${REPORTS_PATH}${digestOf(`report ${host}`).slice(0, 32)}.html`;
}

export function agentOf(
  { token, version, policyUrl, signatureAgent, signatureForm }: Identity,
  settings: AgentSettings,
): Agent {
  const owner = new URL(policyUrl).hostname;
  const vendor =
    getDomainWithoutSuffix(owner, { allowPrivateDomains: true })?.replace(/[^a-z]/g, '') || 'canvass';
  const name = settings.name ?? `${vendor}-${token.toLowerCase()}`;
  return {
    name,
    version,
    owner,
    suffix: `AgentClient/${name}/${version} (+${policyUrl})`,
    origin: `https://agent.${new URL(signatureAgent).host}`,
    signatureForm,
  };
}
