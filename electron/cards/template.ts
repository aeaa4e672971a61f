import { hash } from 'node:crypto';
import { arrayIn, isObject, objectIn, stringIn, type JsonObject } from '../../shared/basics/json';
import type { StoredCard } from '../../shared/cards/cards';
import { withoutWww } from '../base/names';

const BLANK = '\0';

function blanker(domain: string, name: string | null): (text: string) => string {
  const bare = withoutWww(domain);
  // Few texts hold it, and a pattern for every card would be a fifth of the whole analysis.
  const blankDomain = (text: string): string =>
    text.toLowerCase().includes(bare)
      ? text.replace(new RegExp(`(?:www\\.)?${bare.replaceAll('.', '\\.')}`, 'gi'), BLANK)
      : text;
  // The name can hold the domain, and the domain the name.
  const ownName = name && blankDomain(name);
  return (text) => (ownName ? blankDomain(text).replaceAll(ownName, BLANK) : blankDomain(text));
}

/** Cards of one template have the same, whatever their domains, their names and the order of their keys. */
export function templateOf(card: StoredCard, json: JsonObject, body: string): string {
  const blank = blanker(card.domain, stringIn(json.name));
  const skills = arrayIn(json.skills)
    .map(objectIn)
    .map(({ id, name, description }) => [id, name, description]);
  const compared = skills.length > 0 ? [card.bindings, card.securitySchemes, card.capabilities] : [];
  const inKeyOrder = (value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  try {
    const declared = JSON.stringify(compared, (_key, value: unknown) => inKeyOrder(value));
    const text = JSON.stringify(skills.length > 0 ? skills : json, (_key, value: unknown) =>
      typeof value === 'string' ? blank(value) : inKeyOrder(value),
    );
    return hash('sha256', declared + text);
  } catch {
    // It nests too deep to walk.
    return hash('sha256', blank(body));
  }
}
