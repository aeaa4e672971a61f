import { SECURITY_SCHEMES } from './facts';

/** The fields of an Agent Card, as A2A v1.0.1 and v0.3.0 define them. */
export type FieldType =
  | { type: 'string' | 'url' | 'boolean' | 'any' }
  | { type: 'array' | 'map'; of: FieldType }
  | { type: 'object'; fields: Fields }
  /** A security scheme, whose fields depend on its kind. */
  | { type: 'scheme' };

export type Field = FieldType & {
  required?: true;
  /** The proto marks it `optional`, so that a default value is still signed. */
  keepsDefault?: true;
};

export type Fields = Record<string, Field>;

const text: FieldType = { type: 'string' };
const url: FieldType = { type: 'url' };
const flag: FieldType = { type: 'boolean' };
const anything: FieldType = { type: 'any' };
const list = (of: FieldType): FieldType => ({ type: 'array', of });
const map = (of: FieldType): FieldType => ({ type: 'map', of });
const object = (fields: Fields): FieldType => ({ type: 'object', fields });
const required = (kind: FieldType): Field => ({ ...kind, required: true });
const optional = (kind: FieldType): Field => ({ ...kind, keepsDefault: true });

function card(own: Fields, capability: Fields, security: Fields): Fields {
  const skill = object({
    id: required(text),
    name: required(text),
    description: required(text),
    tags: required(list(text)),
    examples: list(text),
    inputModes: list(text),
    outputModes: list(text),
    ...security,
  });
  const extensions = list(object({ uri: text, description: text, required: flag, params: anything }));
  return {
    name: required(text),
    description: required(text),
    version: required(text),
    ...own,
    capabilities: required(
      object({ streaming: optional(flag), pushNotifications: optional(flag), extensions, ...capability }),
    ),
    defaultInputModes: required(list(text)),
    defaultOutputModes: required(list(text)),
    skills: required(list(skill)),
    provider: object({ organization: required(text), url: required(url) }),
    documentationUrl: optional(url),
    iconUrl: optional(url),
    securitySchemes: map({ type: 'scheme' }),
    ...security,
    signatures: list(object({ protected: required(text), signature: required(text), header: anything })),
  };
}

export const CARD_FIELDS = {
  'v1.0': card(
    {
      supportedInterfaces: required(
        list(
          object({
            url: required(url),
            protocolBinding: required(text),
            protocolVersion: required(text),
            tenant: text,
          }),
        ),
      ),
    },
    { extendedAgentCard: optional(flag) },
    { securityRequirements: list(object({ schemes: map(object({ list: list(text) })) })) },
  ),
  'v0.3': card(
    {
      url: required(url),
      protocolVersion: required(text),
      preferredTransport: text,
      additionalInterfaces: list(object({ url: required(url), transport: required(text) })),
      supportsAuthenticatedExtendedCard: flag,
    },
    { stateTransitionHistory: flag },
    { security: list(map(list(text))) },
  ),
};

export type SpecVersion = keyof typeof CARD_FIELDS;

export function schemeFields(kind: (typeof SECURITY_SCHEMES)[number]['fact'], version: SpecVersion): Fields {
  const own: Record<typeof kind, Fields> = {
    'api-key': { name: required(text), [version === 'v1.0' ? 'location' : 'in']: required(text) },
    http: { scheme: required(text), bearerFormat: text },
    oauth2: { flows: required(map(anything)), oauth2MetadataUrl: url },
    'openid-connect': { openIdConnectUrl: required(url) },
    mtls: {},
  };
  return { description: text, ...own[kind] };
}

/** A v1.0 scheme, as an object with one of these keys. */
export const SCHEME_WRAPPERS: Fields = Object.fromEntries(
  SECURITY_SCHEMES.map(({ fact, wrapper }) => [wrapper, optional(object(schemeFields(fact, 'v1.0')))]),
);
