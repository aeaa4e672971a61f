import canonicalize from 'canonicalize';
import { parseTree } from 'jsonc-parser';
import { childPath, isObject, objectIn, parseJson, type JsonObject } from '../../shared/basics/json';
import { choiceInSdkSpelling, SECURITY_SCHEMES } from '../../shared/cards/declarations';
import type { SignedForm } from '../../shared/cards/validation';
import {
  CARD_FIELDS,
  SCHEME_WRAPPERS,
  schemeFields,
  type Field,
  type Fields,
  type FieldType,
  type SpecVersion,
} from './schema';
import { repeatedKeysIn } from './validate';

/** A part of a card that a payload leaves out, and why. */
export interface Gap {
  path: string;
  cause: 'empty' | 'unknown' | 'sdk-spelling' | 'repeated';
}

export interface Payload {
  form: SignedForm;
  text: string;
  /** What the card says and the payload does not. A default value is left out of this: any other would break the match. */
  unprotected: Gap[];
}

/** How a signer turns a card into what it signs. */
interface Recipe {
  form: SignedForm;
  version: SpecVersion;
  /** Of a field that the version knows. */
  isDefault: (value: unknown, field: Field, key: string) => boolean;
  /** The SDKs keep only the fields of their model, and then drop such values wherever they stand. */
  isDropped?: (value: unknown) => boolean;
}

const ANY: FieldType = { type: 'any' };
const PYTHON_DEFAULTS: Record<string, unknown> = { protocolVersion: '0.3.0', preferredTransport: 'JSONRPC' };

const isEmpty = (value: unknown): boolean =>
  value === '' || value === null || (typeof value === 'object' && Object.keys(value).length === 0);

/** An empty message is present, and so is not a default. */
const isProtoDefault: Recipe['isDefault'] = (value, { required, keepsDefault, type }) =>
  !required && !keepsDefault && type !== 'object' && (value === false || isEmpty(value));

const isPythonDefault: Recipe['isDefault'] = (value, _field, key) =>
  key === 'type' || PYTHON_DEFAULTS[key] === value;

const PYTHON_03: Recipe = { form: 'python-0.3', version: 'v0.3', isDefault: isPythonDefault };

/** The right one first. */
const RECIPES: Recipe[] = [
  { form: 'specification', version: 'v1.0', isDefault: isProtoDefault },
  { form: 'as-served', version: 'v1.0', isDefault: () => false },
  { form: 'javascript', version: 'v1.0', isDefault: isProtoDefault, isDropped: isEmpty },
  { form: 'python-1', version: 'v1.0', isDefault: isProtoDefault, isDropped: isEmpty },
  { ...PYTHON_03, isDropped: isEmpty },
  // Some of its releases drop false and 0 too.
  { ...PYTHON_03, isDropped: (value) => !value || isEmpty(value) },
];

function fieldsOf(object: JsonObject, kind: FieldType, version: SpecVersion): Fields | null {
  if (kind.type !== 'scheme') return kind.type === 'object' ? kind.fields : null;
  if (version === 'v1.0') return SCHEME_WRAPPERS;
  const typed = SECURITY_SCHEMES.find(({ type }) => type === object.type);
  return typed ? { type: { type: 'string' }, ...schemeFields(typed.fact, version) } : {};
}

function pruned(value: unknown, kind: FieldType, path: string, recipe: Recipe, unprotected: Gap[]): unknown {
  if (!Array.isArray(value) && !isObject(value)) return value;
  const fields = Array.isArray(value) ? null : fieldsOf(value, kind, recipe.version);
  const members: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(value);
  const kept = members.flatMap(([key, member]) => {
    const field = fields && Object.hasOwn(fields, key) ? fields[key] : undefined;
    const [at, before] = [childPath(path, key), unprotected.length];
    const inner = pruned(member, field ?? ('of' in kind ? kind.of : ANY), at, recipe, unprotected);
    const isUnknown = recipe.isDropped && fields && !field;
    if (field && recipe.isDefault(inner, field, String(key))) return [];
    if (!isUnknown && !recipe.isDropped?.(inner)) return [[key, inner] as const];
    // An empty field says nothing, but an empty entry does, as a requirement without scopes shows.
    if (field) return [];
    const isSpelling = isObject(member) && choiceInSdkSpelling(member) !== null;
    unprotected.splice(before, Infinity, {
      path: at,
      cause: isSpelling ? 'sdk-spelling' : isUnknown ? 'unknown' : (unprotected[before]?.cause ?? 'empty'),
    });
    return [];
  });
  return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Python escapes all but ASCII (a2a-python issue 1174), and writes a number as it served it, such as 1.0. */
function asPythonWrites(canonical: string, numbers: ReadonlyMap<number, string>): string {
  return canonical.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"')
      ? token.replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      : (numbers.get(Number(token)) ?? token),
  );
}

/** What a card's signature may have been made over. */
export function payloadsOf(cardText: string): Payload[] {
  const unsigned = objectIn(parseJson(cardText));
  delete unsigned.signatures;
  const numbers = new Map<number, string>();
  for (const [token] of cardText.matchAll(STRING_OR_NUMBER))
    if (!token.startsWith('"')) numbers.set(Number(token), token);
  const repeated = [...repeatedKeysIn(parseTree(cardText))].sort((one, other) => one.offset - other.offset);
  return RECIPES.map((recipe) => {
    const { form, version } = recipe;
    const unprotected = repeated.map(({ path }): Gap => ({ path, cause: 'repeated' }));
    const text =
      canonicalize(
        pruned(unsigned, { type: 'object', fields: CARD_FIELDS[version] }, '$', recipe, unprotected),
      ) ?? '';
    return { form, text: form.startsWith('python') ? asPythonWrites(text, numbers) : text, unprotected };
  });
}
