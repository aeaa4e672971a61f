import { sortedUnique } from '../basics/collections';
import { arrayIn, isObject, objectIn, stringIn, type JsonObject } from '../basics/json';
import type { CardShape } from '../census/outcomes';

export type JsonShape = CardShape | 'older-card' | 'object' | 'not-object';

/** The method's structural test. It validates nothing. */
export function shapeOf(json: unknown): JsonShape {
  if (!isObject(json)) return 'not-object';
  if (Array.isArray(json.supportedInterfaces)) return 'card-v1';
  if (typeof json.url !== 'string') return 'object';
  if (typeof json.protocolVersion === 'string' || typeof json.preferredTransport === 'string')
    return 'card-v0.3';
  return typeof json.name === 'string' && Array.isArray(json.skills) ? 'older-card' : 'object';
}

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

/** From the fields of the card's own version, in their order. A v0.3 card's main one comes first, written like the others. */
export function interfacesIn(card: JsonObject, shape: CardShape): JsonObject[] {
  if (shape === 'card-v1') return arrayIn(card.supportedInterfaces).map(objectIn);
  const main = { url: card.url, transport: card.preferredTransport };
  return [main, ...arrayIn(card.additionalInterfaces).map(objectIn)];
}

export function bindingsIn(card: JsonObject, shape: CardShape): string[] {
  const bindingOf = ({ protocolBinding, transport }: JsonObject): string | null =>
    shape === 'card-v1' && typeof protocolBinding === 'string' ? protocolBinding : stringIn(transport);
  return sortedUnique(interfacesIn(card, shape).flatMap((entry) => bindingOf(entry) ?? []));
}
