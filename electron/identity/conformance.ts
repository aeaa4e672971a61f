import { isDay, notADay, today } from '../../shared/basics/days';
import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { AgentSettings, Conformance, OAuthGrant } from '../../shared/visits/visits';
import { agentOf } from './agent';
import type { Identities } from './identities';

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
  if (fault) throw new Problem('bad-input', fault);
}
