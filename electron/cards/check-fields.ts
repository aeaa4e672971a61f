import { quote } from '../../shared/format';
import { isObject, type JsonObject } from '../../shared/json';
import { childPath } from '../../shared/json-path';
import type { CardFinding } from '../../shared/validation';
import { SECURITY_SCHEMES } from './facts';
import { schemeFields, type Field, type Fields, type SpecVersion } from './schema';

const TYPE_NAMES: Record<Field['type'], string> = {
  string: 'a string',
  url: 'a string',
  boolean: 'true or false',
  array: 'an array',
  map: 'an object',
  object: 'an object',
  scheme: 'an object',
  any: 'any value',
};

function hasType(value: unknown, { type }: Field): boolean {
  if (type === 'string' || type === 'url') return typeof value === 'string';
  if (type === 'boolean') return typeof value === 'boolean';
  return type === 'any' || (type === 'array' ? Array.isArray(value) : isObject(value));
}

function kindOf(value: unknown): string {
  return value === null
    ? 'null'
    : Array.isArray(value)
      ? 'an array'
      : typeof value === 'object'
        ? 'an object'
        : `a ${typeof value}`;
}

const loosely = (key: string): string => key.toLowerCase().replace(/[_-]/g, '');

/** Holds an object to a table of fields. Unknown fields are passed over, as the specification asks. */
export function* checkFields(
  object: JsonObject,
  fields: Fields,
  path: string,
  version: SpecVersion,
): Generator<CardFinding> {
  for (const [key, field] of Object.entries(fields)) {
    const value = object[key];
    const at = childPath(path, key);
    // In v1.0's JSON mapping, null stands for an absent field.
    if (value !== undefined && !(value === null && version === 'v1.0')) {
      yield* checkValue(value, field, at, version);
      continue;
    }
    const misspelt = Object.keys(object).find((other) => other !== key && loosely(other) === loosely(key));
    const fix = misspelt
      ? `Rename ${quote(misspelt)} to "${key}".`
      : `Add "${key}" as ${TYPE_NAMES[field.type]}.`;
    if (field.required)
      yield {
        path: at,
        severity: 'error',
        rule: 'required-field',
        message: `${version} requires "${key}".`,
        fix,
      };
    else if (misspelt)
      yield {
        path: childPath(path, misspelt),
        severity: 'warning',
        rule: 'field-spelling',
        message: 'Clients will not find this field.',
        fix,
      };
  }
}

function* checkValue(
  value: unknown,
  field: Field,
  path: string,
  version: SpecVersion,
): Generator<CardFinding> {
  if (!hasType(value, field)) {
    yield {
      path,
      severity: 'error',
      rule: 'field-type',
      message: `It must be ${TYPE_NAMES[field.type]}, and is ${kindOf(value)}.`,
      fix: `Make it ${TYPE_NAMES[field.type]}${field.required ? '' : ', or leave it out'}.`,
    };
  } else if (field.type === 'object') {
    yield* checkFields(value as JsonObject, field.fields, path, version);
  } else if (field.type === 'scheme') {
    yield* checkScheme(value as JsonObject, path, version);
  } else if (field.type === 'array' || field.type === 'map') {
    const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value as JsonObject);
    if (entries.length === 0 && field.required && field.type === 'array' && version === 'v1.0') {
      yield {
        path,
        severity: 'error',
        rule: 'non-empty-array',
        message: 'In v1.0, a required array must not be empty.',
        fix: 'Add at least one entry.',
      };
    }
    for (const [key, item] of entries) yield* checkValue(item, field.of, childPath(path, key), version);
  } else if (value === '' && field.required) {
    yield {
      path,
      severity: 'warning',
      rule: 'empty-string',
      message: 'It is required, but empty.',
      fix: 'Fill it in.',
    };
  } else if (field.type === 'url' && value !== '') {
    yield* checkUrl(value as string, path);
  }
}

function* checkUrl(text: string, path: string): Generator<CardFinding> {
  // A gRPC interface may be a bare host and port.
  if (/^[\w.-]+:\d+$/.test(text) || text.startsWith('data:')) return;
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url)
    yield {
      path,
      severity: 'error',
      rule: 'absolute-url',
      message: `${quote(text)} is not an absolute URL.`,
      fix: 'Give the whole URL, with https:// and the host.',
    };
  else if (/^(localhost|127\.|0\.0\.0\.0)/.test(url.hostname))
    yield {
      path,
      severity: 'warning',
      rule: 'public-url',
      message: 'Nobody else can reach this address.',
      fix: 'Give the public URL.',
    };
  else if (url.protocol === 'http:')
    yield {
      path,
      severity: 'warning',
      rule: 'https-url',
      message: 'It is not encrypted.',
      fix: 'Use https://.',
    };
}

function* checkScheme(scheme: JsonObject, path: string, version: SpecVersion): Generator<CardFinding> {
  const [wrapped, second] = SECURITY_SCHEMES.filter(({ wrapper }) => wrapper in scheme);
  const typed = SECURITY_SCHEMES.find(({ type }) => type === scheme.type);
  const kind = version === 'v1.0' ? (wrapped ?? typed) : (typed ?? wrapped);
  if (!kind || second) {
    const choices = SECURITY_SCHEMES.map(({ type, wrapper }) => (version === 'v1.0' ? wrapper : type)).join(
      ', ',
    );
    const fix =
      version === 'v1.0'
        ? `Give it exactly one of these keys: ${choices}.`
        : `Set "type" to one of: ${choices}.`;
    yield {
      path,
      severity: 'error',
      rule: 'security-scheme',
      message: second ? 'It is of two kinds at once.' : 'It is no kind of scheme that A2A defines.',
      fix,
    };
    return;
  }
  const spelling = (version === 'v1.0' ? wrapped : !typed) ? 'v1.0' : 'v0.3';
  if (spelling !== version) {
    const fix =
      version === 'v1.0'
        ? `Drop "type", and put the other fields under "${kind.wrapper}"${kind.fact === 'api-key' ? ', with "location" for "in"' : ''}.`
        : `Move the fields up, beside "type": "${kind.type}".`;
    yield {
      path,
      severity: 'error',
      rule: 'security-scheme-version',
      message: `It is written as in ${spelling}, which a ${version} client cannot read.`,
      fix,
    };
  }
  const fields = schemeFields(kind.fact, spelling);
  if (spelling === 'v0.3') yield* checkFields(scheme, fields, path, version);
  else
    yield* checkValue(
      scheme[kind.wrapper],
      { type: 'object', fields, required: true },
      childPath(path, kind.wrapper),
      version,
    );
}
