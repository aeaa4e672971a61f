import { SECURITY_SCHEMES } from '../../shared/cards/declarations';

/** The fields of an Agent Card, as A2A v1.0.1 and v0.3.0 define them. */
export type FieldType =
  | { type: 'string'; oneOf?: readonly string[] }
  /** An endpoint's form depends on its binding. */
  | { type: 'url' | 'endpoint' | 'boolean' | 'any' }
  | { type: 'array' | 'map'; of: FieldType }
  /** `choice` says how many of its fields it must have. */
  | { type: 'object'; fields: Fields; choice?: 'one' | 'some' }
  /** A security scheme, whose fields depend on its kind. */
  | { type: 'scheme' };

export type Field = FieldType & {
  required?: true;
  /** The proto marks it `optional`, so that a default value is still signed. */
  keepsDefault?: true;
};

export type Fields = Record<string, Field>;

export type SpecVersion = 'v1.0' | 'v0.3';

const text: FieldType = { type: 'string' };
const url: FieldType = { type: 'url' };
const endpoint: FieldType = { type: 'endpoint' };
const flag: FieldType = { type: 'boolean' };
const anything: FieldType = { type: 'any' };
const list = (of: FieldType): FieldType => ({ type: 'array', of });
const map = (of: FieldType): FieldType => ({ type: 'map', of });
const object = (fields: Fields): FieldType => ({ type: 'object', fields });
const required = (kind: FieldType): Field => ({ ...kind, required: true });
const optional = (kind: FieldType): Field => ({ ...kind, keepsDefault: true });

const agentInterface = object({
  url: required(endpoint),
  protocolBinding: required(text),
  protocolVersion: required(text),
  tenant: text,
});

const V03_ENDPOINTS: Fields = {
  url: required(endpoint),
  protocolVersion: required(text),
  preferredTransport: text,
  additionalInterfaces: list(object({ url: required(endpoint), transport: required(text) })),
  supportsAuthenticatedExtendedCard: flag,
};

function card(version: SpecVersion): Fields {
  const isV1 = version === 'v1.0';
  const capability: Fields = isV1 ? { extendedAgentCard: optional(flag) } : { stateTransitionHistory: flag };
  const security: Fields = isV1
    ? { securityRequirements: list(object({ schemes: map(object({ list: list(text) })) })) }
    : { security: list(map(list(text))) };
  const uri = isV1 ? text : required(text);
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
  const extensions = list(
    object({ uri, description: text, required: flag, params: optional(map(anything)) }),
  );
  return {
    name: required(text),
    description: required(text),
    version: required(text),
    ...(isV1 ? { supportedInterfaces: required(list(agentInterface)) } : V03_ENDPOINTS),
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
    signatures: list(object({ protected: required(text), signature: required(text), header: map(anything) })),
  };
}

export const CARD_FIELDS = { 'v1.0': card('v1.0'), 'v0.3': card('v0.3') };

function flows(version: SpecVersion): FieldType {
  const isV1 = version === 'v1.0';
  const scopes = map(text);
  const flow = (own: Fields): FieldType => object({ refreshUrl: url, scopes: required(scopes), ...own });
  const [authorizationUrl, tokenUrl] = [required(url), required(url)];
  // v1.0 keeps two flows only as deprecated, and no longer requires their scopes.
  const deprecated: Fields = isV1 ? { scopes } : {};
  return {
    type: 'object',
    choice: isV1 ? 'one' : 'some',
    fields: {
      authorizationCode: flow({ authorizationUrl, tokenUrl, ...(isV1 && { pkceRequired: flag }) }),
      clientCredentials: flow({ tokenUrl }),
      implicit: flow({ authorizationUrl, ...deprecated }),
      password: flow({ tokenUrl, ...deprecated }),
      ...(isV1 && { deviceCode: flow({ deviceAuthorizationUrl: required(url), tokenUrl }) }),
    },
  };
}

export function schemeFields(kind: (typeof SECURITY_SCHEMES)[number]['fact'], version: SpecVersion): Fields {
  const own: Record<typeof kind, Fields> = {
    'api-key': {
      name: required(text),
      [version === 'v1.0' ? 'location' : 'in']: required({
        type: 'string',
        oneOf: ['header', 'query', 'cookie'],
      }),
    },
    http: { scheme: required(text), bearerFormat: text },
    oauth2: { flows: required(flows(version)), oauth2MetadataUrl: url },
    'openid-connect': { openIdConnectUrl: required(url) },
    mtls: {},
  };
  return { description: text, ...own[kind] };
}

/** A v1.0 scheme, as an object with one of these keys. */
export const SCHEME_WRAPPERS: Fields = Object.fromEntries(
  SECURITY_SCHEMES.map(({ fact, wrapper }) => [wrapper, optional(object(schemeFields(fact, 'v1.0')))]),
);
