import { quote } from '../../shared/format';
import { arrayIn, objectIn, type JsonObject } from '../../shared/json';
import { childPath } from '../../shared/json-path';
import type { CardFinding } from '../../shared/validation';
import type { SpecVersion } from './schema';
import { CORE_BINDINGS } from './vocabulary';

/** Fields that a version ignores, and where their content belongs in it. */
const MOVED: Record<SpecVersion, Record<string, string>> = {
  'v1.0': {
    url: 'supportedInterfaces[].url',
    protocolVersion: 'supportedInterfaces[].protocolVersion',
    preferredTransport: 'the protocolBinding of the first of supportedInterfaces',
    additionalInterfaces: 'supportedInterfaces',
    supportsAuthenticatedExtendedCard: 'capabilities.extendedAgentCard',
    security: 'securityRequirements, as [{"schemes": {"name": {"list": ["scope"]}}}]',
    authentication: 'securitySchemes',
  },
  'v0.3': { securityRequirements: 'security, as [{"name": ["scope"]}]', authentication: 'securitySchemes' },
};

export function isHybrid(card: JsonObject): boolean {
  return Object.keys(MOVED['v1.0']).some((key) => key !== 'authentication' && key in card);
}

/** The rules that a table of fields cannot express. */
export function* checkMeaning(card: JsonObject, version: SpecVersion): Generator<CardFinding> {
  for (const [key, place] of Object.entries(MOVED[version])) {
    if (!(key in card)) continue;
    const isLost =
      key === 'authentication'
        ? !card.securitySchemes
        : key.startsWith('security') && !(card.security && card.securityRequirements);
    yield {
      path: `$.${key}`,
      severity: isLost ? 'warning' : 'note',
      rule: 'other-version-field',
      message: `${version} clients ignore "${key}".`,
      fix: `Say it in ${place}. Keep this only for clients of another version.`,
    };
  }
  if (version === 'v1.0' && 'stateTransitionHistory' in objectIn(card.capabilities)) {
    yield {
      path: '$.capabilities.stateTransitionHistory',
      severity: 'note',
      rule: 'other-version-field',
      message: 'v1.0 has no such capability.',
      fix: 'Leave it out.',
    };
  }
  if (version === 'v0.3') yield* checkV03(card);
  yield* checkBindings(card, version);
  yield* checkSkillsAndRequirements(card);
}

function* checkV03({ protocolVersion, preferredTransport }: JsonObject): Generator<CardFinding> {
  if (preferredTransport === undefined) {
    yield {
      path: '$.preferredTransport',
      severity: 'warning',
      rule: 'preferred-transport',
      message: "v0.3's text requires it, although its schema does not.",
      fix: 'Add "preferredTransport", such as "JSONRPC".',
    };
  }
  if (typeof protocolVersion === 'string' && !/^0\.3(\.|$)/.test(protocolVersion)) {
    const fix = /^v?1/.test(protocolVersion)
      ? 'A v1.0 card needs supportedInterfaces. Add it, or say "0.3.0".'
      : 'Say "0.3.0" if the agent speaks it.';
    yield {
      path: '$.protocolVersion',
      severity: 'warning',
      rule: 'protocol-version',
      message: `It says ${quote(protocolVersion)}, but the card has the v0.3 shape.`,
      fix,
    };
  }
}

function* checkBindings(card: JsonObject, version: SpecVersion): Generator<CardFinding> {
  const [list, key] =
    version === 'v1.0' ? ['supportedInterfaces', 'protocolBinding'] : ['additionalInterfaces', 'transport'];
  const declared = arrayIn(card[list]).map((entry, index): [string, unknown] => [
    `$.${list}[${index}].${key}`,
    objectIn(entry)[key],
  ]);
  if (version === 'v0.3') declared.push(['$.preferredTransport', card.preferredTransport]);
  for (const [path, binding] of declared) {
    if (typeof binding !== 'string' || CORE_BINDINGS.includes(binding) || URL.canParse(binding)) continue;
    yield {
      path,
      severity: 'warning',
      rule: 'binding',
      message: `${quote(binding)} is not a core binding.`,
      fix: `Use one of ${CORE_BINDINGS.join(', ')}, or a URI for a custom one.`,
    };
  }
}

function* checkSkillsAndRequirements(card: JsonObject): Generator<CardFinding> {
  const skills = arrayIn(card.skills).map(objectIn);
  const ids = new Set<unknown>();
  for (const [index, { id }] of skills.entries()) {
    if (typeof id === 'string' && ids.has(id))
      yield {
        path: `$.skills[${index}].id`,
        severity: 'warning',
        rule: 'unique-skill-id',
        message: `Another skill is ${quote(id)} too.`,
        fix: 'Give each skill an ID of its own.',
      };
    ids.add(id);
  }
  const schemes = objectIn(card.securitySchemes);
  for (const [owner, path] of [
    [card, '$'] as const,
    ...skills.map((skill, index) => [skill, `$.skills[${index}]`] as const),
  ]) {
    const requirements = [
      ...arrayIn(owner.security).map(
        (entry, index) => [objectIn(entry), `${path}.security[${index}]`] as const,
      ),
      ...arrayIn(owner.securityRequirements).map(
        (entry, index) =>
          [objectIn(objectIn(entry).schemes), `${path}.securityRequirements[${index}].schemes`] as const,
      ),
    ];
    for (const [names, at] of requirements) {
      for (const name of Object.keys(names).filter((each) => !Object.hasOwn(schemes, each))) {
        yield {
          path: childPath(at, name),
          severity: 'error',
          rule: 'undefined-scheme',
          message: `It requires ${quote(name)}, which securitySchemes does not define.`,
          fix: 'Define the scheme, or drop the requirement.',
        };
      }
    }
  }
}
