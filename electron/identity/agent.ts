import { getDomainWithoutSuffix } from 'tldts';
import type { Identity, SignatureForm } from '../../shared/settings/settings';
import type { AgentSettings } from '../../shared/visits/visits';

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
