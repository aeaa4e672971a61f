import type { CardFacts } from '../../shared/cards';
import { sortedUnique } from '../../shared/collections';
import { arrayIn, isObject, objectIn, stringIn, type JsonObject } from '../../shared/json';
import type { CardShape } from '../../shared/outcomes';

export type DeclaredFacts = Pick<
  CardFacts,
  'skills' | 'capabilities' | 'signed' | 'securitySchemes' | 'bindings' | 'provider'
>;

/** Each kind of scheme, with its v0.3 `type` and its v1.0 wrapper key. */
export const SECURITY_SCHEMES = [
  { fact: 'api-key', type: 'apiKey', wrapper: 'apiKeySecurityScheme' },
  { fact: 'http', type: 'http', wrapper: 'httpAuthSecurityScheme' },
  { fact: 'oauth2', type: 'oauth2', wrapper: 'oauth2SecurityScheme' },
  { fact: 'openid-connect', type: 'openIdConnect', wrapper: 'openIdConnectSecurityScheme' },
  { fact: 'mtls', type: 'mutualTLS', wrapper: 'mtlsSecurityScheme' },
] as const;

export function declaredFacts(card: JsonObject, shape: CardShape): DeclaredFacts {
  const flags = Object.entries(objectIn(card.capabilities));
  return {
    skills: arrayIn(card.skills).length,
    capabilities: Object.fromEntries(
      flags.filter((flag): flag is [string, boolean] => typeof flag[1] === 'boolean'),
    ),
    signed: arrayIn(card.signatures).length > 0,
    securitySchemes: sortedUnique(
      Object.values(objectIn(card.securitySchemes)).filter(isObject).map(schemeFact),
    ),
    bindings: sortedUnique(bindingsOf(card, shape).filter((binding) => binding !== null)),
    provider: stringIn(objectIn(card.provider).organization),
  };
}

function schemeFact(scheme: JsonObject): string {
  const kind =
    SECURITY_SCHEMES.find(({ wrapper }) => isObject(scheme[wrapper])) ??
    SECURITY_SCHEMES.find(({ type }) => scheme.type === type);
  if (kind?.fact !== 'http') return kind?.fact ?? 'other';
  const name = stringIn(objectIn(scheme[kind.wrapper]).scheme) ?? stringIn(scheme.scheme);
  return name?.trim() ? `http:${name.trim().toLowerCase()}` : 'http';
}

function bindingsOf(card: JsonObject, shape: CardShape): (string | null)[] {
  if (shape === 'card-v1') {
    return arrayIn(card.supportedInterfaces)
      .map(objectIn)
      .map((entry) => stringIn(entry.protocolBinding) ?? stringIn(entry.transport));
  }
  const additional = arrayIn(card.additionalInterfaces).map((entry) => stringIn(objectIn(entry).transport));
  return [stringIn(card.preferredTransport), ...additional];
}
