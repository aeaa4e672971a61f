import canonicalize from 'canonicalize';
import { isObject, type JsonObject } from '../../shared/json';
import { CARD_FIELDS, SCHEME_WRAPPERS, type Field, type FieldType } from './schema';

export interface Payload {
  form: 'specification' | 'as-served' | 'sdk';
  text: string;
}

function isEmpty(value: unknown): boolean {
  return value === '' || value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** The specification drops default values. The JavaScript SDK also drops every empty value and unknown field. */
function pruned(value: unknown, kind: FieldType, asSdk: boolean): unknown {
  const keep = (item: unknown): boolean => !(asSdk && isEmpty(item));
  if (Array.isArray(value))
    return value
      .map((item) => pruned(item, kind.type === 'array' ? kind.of : { type: 'any' }, asSdk))
      .filter(keep);
  if (!isObject(value)) return value;
  const fields = kind.type === 'object' ? kind.fields : kind.type === 'scheme' ? SCHEME_WRAPPERS : null;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const field: Field | undefined = fields && Object.hasOwn(fields, key) ? fields[key] : undefined;
    if (asSdk && fields && !field) return [];
    const kept = pruned(item, field ?? (kind.type === 'map' ? kind.of : { type: 'any' }), asSdk);
    // An empty message is present, and so is not a default.
    const isDefault =
      field &&
      !field.required &&
      !field.keepsDefault &&
      field.type !== 'object' &&
      (kept === false || isEmpty(kept));
    return isDefault || !keep(kept) ? [] : [[key, kept] as const];
  });
  return Object.fromEntries(entries);
}

/** What a card's signature may have been made over, the right one first. */
export function payloadsOf(card: JsonObject): Payload[] {
  const unsigned = Object.fromEntries(Object.entries(card).filter(([key]) => key !== 'signatures'));
  const kind: FieldType = { type: 'object', fields: CARD_FIELDS['v1.0'] };
  return [
    { form: 'specification', text: canonicalize(pruned(unsigned, kind, false)) ?? '' },
    { form: 'as-served', text: canonicalize(unsigned) ?? '' },
    { form: 'sdk', text: canonicalize(pruned(unsigned, kind, true)) ?? '' },
  ];
}
