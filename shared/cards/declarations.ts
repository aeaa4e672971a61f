import { sortedUnique } from '../basics/collections';
import { arrayIn, isObject, objectIn, stringIn, type JsonObject } from '../basics/json';
import type { CardShape } from '../census/outcomes';

/** Each kind of scheme, with its v0.3 `type` and its v1.0 wrapper key. */
export const SECURITY_SCHEMES = [
  { fact: 'api-key', type: 'apiKey', wrapper: 'apiKeySecurityScheme' },
  { fact: 'http', type: 'http', wrapper: 'httpAuthSecurityScheme' },
  { fact: 'oauth2', type: 'oauth2', wrapper: 'oauth2SecurityScheme' },
  { fact: 'openid-connect', type: 'openIdConnect', wrapper: 'openIdConnectSecurityScheme' },
  { fact: 'mtls', type: 'mutualTLS', wrapper: 'mtlsSecurityScheme' },
] as const;

export function capabilityFlagsIn(card: JsonObject): Record<string, boolean> {
  const flags = Object.entries(objectIn(card.capabilities));
  return Object.fromEntries(flags.filter((flag): flag is [string, boolean] => typeof flag[1] === 'boolean'));
}

export function securitySchemesIn(card: JsonObject): string[] {
  return sortedUnique(Object.values(objectIn(card.securitySchemes)).filter(isObject).map(schemeFact));
}

/** The JavaScript SDK holds a choice as `{"scheme": {"$case": KEY, "value": …}}`, and some agents serve that. Null for any other object. */
export function choiceInSdkSpelling(object: JsonObject): JsonObject | null {
  const { $case: key, value } = objectIn(object.scheme ?? object.flow);
  return typeof key === 'string' ? { [key]: value } : null;
}

function schemeFact(written: JsonObject): string {
  const scheme = choiceInSdkSpelling(written) ?? written;
  const kind =
    SECURITY_SCHEMES.find(({ wrapper }) => isObject(scheme[wrapper])) ??
    SECURITY_SCHEMES.find(({ type }) => scheme.type === type);
  if (kind?.fact !== 'http') return kind?.fact ?? 'other';
  const name = stringIn(objectIn(scheme[kind.wrapper]).scheme) ?? stringIn(scheme.scheme);
  return name?.trim() ? `http:${name.trim().toLowerCase()}` : 'http';
}

export function bindingsIn(card: JsonObject, shape: CardShape): string[] {
  const bindings =
    shape === 'card-v1'
      ? arrayIn(card.supportedInterfaces)
          .map(objectIn)
          .map((entry) => stringIn(entry.protocolBinding) ?? stringIn(entry.transport))
      : [
          card.preferredTransport,
          ...arrayIn(card.additionalInterfaces).map((entry) => objectIn(entry).transport),
        ];
  return sortedUnique(bindings.filter((binding) => typeof binding === 'string'));
}
