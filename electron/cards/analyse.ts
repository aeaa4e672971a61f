import { hash } from 'node:crypto';
import { sortedUnique } from '../../shared/basics/collections';
import { arrayIn, isObject, objectIn, parseJson, stringIn, type JsonObject } from '../../shared/basics/json';
import { standingIn, type CardAnalysis, type Stage, type Standing } from '../../shared/cards/analysis';
import type { CrawlCards, NumberedCard, StoredCard } from '../../shared/cards/cards';
import { knownVersion } from '../../shared/cards/vocabulary';
import { withoutWww } from '../base/names';
import { registrableDomain } from '../base/public-suffix';
import { endpointClassOf, endpointsIn, isSimulatedName, sitesOf, type Endpoint } from './endpoints';
import { errorRulesOf } from './validate';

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
function templateOf(card: StoredCard, json: JsonObject, body: string): string {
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

/** A card's analysis as if it were alone in its group, and the links that may join it to others. */
function examine(card: NumberedCard, body: string): { own: CardAnalysis; links: string[] } {
  const json = objectIn(parseJson(body));
  const errors = errorRulesOf(json);
  const endpoints = endpointsIn(json, card.shape, isSimulatedName(card.domain));
  const publicKeys = endpoints.flatMap(({ reach }) => (reach ? hash('sha256', reach.key) : []));
  const stage: Stage = errors.length > 0 ? 'served' : publicKeys.length > 0 ? 'distinct' : 'valid';
  const versions = versionsIn(json);
  const own = {
    endpoint: endpoints[0]?.url ?? null,
    protocolVersion: versions[0] ?? null,
    protocolVersions: sortedUnique(versions.map(knownVersion)),
    sha256: hash('sha256', body),
    valid: errors.length === 0,
    stage,
    errors,
    endpointClass: endpointClassOf(endpoints, card.domain),
    group: card.id,
    leadsGroup: true,
  };
  return { own, links: [templateOf(card, json, body), ...publicKeys, ...platformsOf(card, json, endpoints)] };
}

/** Those of its interfaces, or else the card's own. */
function versionsIn(json: JsonObject): string[] {
  const ofInterfaces = arrayIn(json.supportedInterfaces).flatMap(
    (entry) => stringIn(objectIn(entry).protocolVersion) ?? [],
  );
  return ofInterfaces.length > 0 ? ofInterfaces : [stringIn(json.protocolVersion) ?? []].flat();
}

/** A platform's tenants word their skills differently, but have the same IDs for them, and endpoints on its site. */
function platformsOf({ domain }: StoredCard, json: JsonObject, endpoints: readonly Endpoint[]): string[] {
  const ids = sortedUnique(arrayIn(json.skills).flatMap((skill) => stringIn(objectIn(skill).id) || []));
  if (ids.length === 0) return [];
  const skills = hash('sha256', JSON.stringify(ids));
  return sitesOf(endpoints)
    .filter((site) => site !== registrableDomain(domain))
    .map((site) => `platform ${site} ${skills}`);
}

/** Cards that a chain of shared links joins. A group's number is the least ID in it, which no removal changes. */
class Groups {
  private readonly parents = new Map<number, number>();
  private readonly holders = new Map<string | number, number>();

  link(id: number, link: string | number): void {
    const [one, other] = [this.of(id), this.of(this.holders.get(link) ?? id)];
    if (one !== other) this.parents.set(Math.max(one, other), Math.min(one, other));
    this.holders.set(link, Math.min(one, other));
  }

  of(id: number): number {
    let root = id;
    while (this.parents.has(root)) root = this.parents.get(root) ?? root;
    if (root !== id) this.parents.set(id, root);
    return root;
  }
}

/**
 * By the card's ID. A card that was removed before its standing was known has none. It keeps no text of any card, so a
 * caller that wants more than the standing takes it in `onExamined`.
 */
export function standingsOf(
  { held, removed, keptGroups, bodyOf }: Omit<CrawlCards, 'held'> & { held: Iterable<NumberedCard> },
  onExamined?: (card: NumberedCard, own: CardAnalysis, body: string) => void,
): Map<number, Standing> {
  const groups = new Groups();
  for (const [id, group] of keptGroups) groups.link(id, group);
  const examined = Array.from(held, (card) => {
    const body = bodyOf(card.id);
    const { own, links } = examine(card, body);
    onExamined?.(card, own, body);
    for (const link of links) groups.link(card.id, link);
    return { id: card.id, own: standingIn(own) };
  });

  const [led, counted] = [new Set<number>(), new Set<number>()];
  function place(id: number, own: Standing): [number, Standing] {
    const group = groups.of(id);
    const stage = own.stage === 'distinct' && counted.has(group) ? 'publicEndpoint' : own.stage;
    const leadsGroup = own.leadsGroup && !led.has(group);
    if (stage === 'distinct') counted.add(group);
    if (leadsGroup) led.add(group);
    return [id, { ...own, stage, group, leadsGroup }];
  }
  // A removed card has lost its rank, and keeps the places that it held.
  const kept = removed.flatMap(({ id, standing }) => (standing ? [place(id, standing)] : []));
  return new Map([...kept, ...examined.map(({ id, own }) => place(id, own))]);
}

export function analyseCards(cards: CrawlCards): {
  held: Map<number, CardAnalysis>;
  all: Map<number, Standing>;
} {
  const held = new Map<number, CardAnalysis>();
  const all = standingsOf(cards, ({ id }, own) => held.set(id, own));
  for (const [id, own] of held) Object.assign(own, all.get(id));
  return { held, all };
}
