import { createHmac } from 'node:crypto';
import { getDomainWithoutSuffix } from 'tldts';
import { isDay, notADay, today } from '../../shared/basics/days';
import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { Identity, SignatureForm } from '../../shared/settings/settings';
import type { AgentSettings, Conformance, OAuthGrant } from '../../shared/visits/visits';
import type { Identities } from './identities';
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

const GRANT_ID = /^[\w.:@/+=-]{1,100}$/;
const JWT = /^eyJ[\w-]*\./;

export function isInForce({ expiresOn }: OAuthGrant): boolean {
  return expiresOn === null || today() <= expiresOn;
}

/** The etiquette's higher levels ask these things of the operator. Canvass does the rest by itself. */
export function conformanceOf(identities: Identities, { grant, published }: AgentSettings): Conformance {
  const identity = identities.require();
  const online = published?.origin === agentOf(identity, {}).origin ? published : undefined;
  const [tokenKey] = identities.keys['agent-id'].records();
  const forLevel3 = [
    !grant && 'The OAuth grant by which the user authorised the agent.',
    grant && !isInForce(grant) && `A new OAuth grant. The recorded one expired on ${grant.expiresOn}.`,
    !identity.contact && 'A contact email in your identity, for feedback from publishers.',
    !online?.hasReports && "The publishers' reports online: publish the site kit, and then check your site.",
  ].filter((need) => typeof need === 'string');
  if (forLevel3.length > 0) return { level: 2, needs: forLevel3 };
  return online?.tokenKeyIds.includes(tokenKey?.id ?? '')
    ? { level: 4, needs: [] }
    : {
        level: 3,
        needs: ['The current AgentID key online: publish the site kit, and then check your site.'],
      };
}

/** Sites are sent its issuer and its ID, so neither may be a secret. */
export function checkGrant(grant: OAuthGrant): void {
  const { issuer, id, expiresOn } = grant;
  const fault = [
    !(/^https:\/\/[^\s@?#]{1,200}$/.test(issuer) && URL.canParse(issuer)) &&
      `The issuer ${quote(issuer)} must be the https:// address of the authorisation server.`,
    JWT.test(id) && "That is a token, which is a secret. Give the grant's ID, which sites will see.",
    !GRANT_ID.test(id) && "The grant's ID must be 1 to 100 letters, digits and signs, with no spaces.",
    expiresOn !== null && !isDay(expiresOn) && notADay(expiresOn),
    !isInForce(grant) && `That grant expired on ${expiresOn}.`,
  ].find(Boolean);
  if (fault) throw badInput(fault);
}
