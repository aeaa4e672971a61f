import { quote } from '../../shared/basics/format';
import { arrayIn, childPath, objectIn, parseJson, stringIn, type JsonObject } from '../../shared/basics/json';
import { CORE_BINDINGS } from '../../shared/cards/vocabulary';
import type { Findings } from './findings';
import type { SpecVersion } from './schema';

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
export function checkMeaning(card: JsonObject, version: SpecVersion, findings: Findings): void {
  for (const [key, place] of Object.entries(MOVED[version])) {
    if (!(key in card)) continue;
    const isLost =
      key === 'authentication'
        ? !card.securitySchemes
        : key.startsWith('security') && !(card.security && card.securityRequirements);
    findings[isLost ? 'warning' : 'note'](
      `$.${key}`,
      'other-version-field',
      `${version} clients ignore "${key}".`,
      `Put it in ${place}. Keep this only for clients of another version.`,
    );
  }
  if (version === 'v1.0' && 'stateTransitionHistory' in objectIn(card.capabilities)) {
    findings.note(
      '$.capabilities.stateTransitionHistory',
      'other-version-field',
      'v1.0 has no such capability.',
      'Leave it out.',
    );
  }
  if (version === 'v0.3') checkV03(card, findings);
  else checkInterfaceVersions(card, findings);
  checkModes(card, findings);
  checkBindings(card, version, findings);
  checkSkillsAndRequirements(card, findings);
  checkSignatureHeaders(card, findings);
}

function checkV03({ protocolVersion, preferredTransport }: JsonObject, findings: Findings): void {
  if (preferredTransport === undefined) {
    findings.warning(
      '$.preferredTransport',
      'preferred-transport',
      'The v0.3 specification requires it, although its JSON schema does not.',
      'Add "preferredTransport", such as "JSONRPC".',
    );
  }
  if (typeof protocolVersion === 'string' && !/^0\.3(\.\d+)?$/.test(protocolVersion)) {
    const fix = /^v?1/.test(protocolVersion)
      ? 'A v1.0 card needs supportedInterfaces. Add it, or set this to "0.3.0".'
      : 'Set it to "0.3.0" if the agent supports that version.';
    findings.warning(
      '$.protocolVersion',
      'protocol-version',
      `It says ${quote(protocolVersion)}, but the card has the v0.3 shape.`,
      fix,
    );
  }
}

function checkInterfaceVersions({ supportedInterfaces }: JsonObject, findings: Findings): void {
  for (const [index, { protocolVersion: declared }] of arrayIn(supportedInterfaces).map(objectIn).entries()) {
    if (typeof declared !== 'string' || /^([01]\.\d+)?$/.test(declared)) continue;
    const [, short] = /^([01]\.\d+)\.\d+$/.exec(declared) ?? [];
    findings.warning(
      `$.supportedInterfaces[${index}].protocolVersion`,
      'protocol-version',
      short
        ? `${quote(declared)} has a patch number, which v1.0 says to leave out. A client that compares versions as text finds no match.`
        : `${quote(declared)} is not a version of A2A.`,
      short
        ? `Write "${short}".`
        : 'Give the version of A2A that the endpoint speaks, such as "1.0", and not that of its binding. If it does not speak A2A, leave this interface out.',
    );
  }
}

const MEDIA_TYPE = /^[\w!#$&^.+*-]+\/[\w!#$&^.+*-]+\s*(;|$)/;
const USUAL_TYPES = new Map([
  ['text', 'text/plain'],
  ['json', 'application/json'],
  ['data', 'application/json'],
]);

function checkModes(card: JsonObject, findings: Findings): void {
  const check = (holder: JsonObject, path: string, keys: string[]): void => {
    for (const key of keys)
      for (const [index, mode] of arrayIn(holder[key]).entries())
        if (typeof mode === 'string' && !MEDIA_TYPE.test(mode))
          findings.warning(
            `${path}.${key}[${index}]`,
            'media-type',
            `${quote(mode)} is not a media type, so a client that matches types finds none in common.`,
            `Write a type such as "${USUAL_TYPES.get(mode.toLowerCase()) ?? 'text/plain'}".`,
          );
  };
  check(card, '$', ['defaultInputModes', 'defaultOutputModes']);
  for (const [index, skill] of arrayIn(card.skills).entries())
    check(objectIn(skill), `$.skills[${index}]`, ['inputModes', 'outputModes']);
}

function checkBindings(card: JsonObject, version: SpecVersion, findings: Findings): void {
  const [list, key] =
    version === 'v1.0' ? ['supportedInterfaces', 'protocolBinding'] : ['additionalInterfaces', 'transport'];
  const declared = arrayIn(card[list]).map((entry, index): [string, unknown] => [
    `$.${list}[${index}].${key}`,
    objectIn(entry)[key],
  ]);
  if (version === 'v0.3') declared.push(['$.preferredTransport', card.preferredTransport]);
  for (const [path, binding] of declared) {
    if (typeof binding !== 'string' || CORE_BINDINGS.includes(binding) || URL.canParse(binding)) continue;
    findings.warning(
      path,
      'binding',
      `${quote(binding)} is not a core binding.`,
      `Use one of ${CORE_BINDINGS.join(', ')}, or a URI for a custom one.`,
    );
  }
}

function checkSkillsAndRequirements(card: JsonObject, findings: Findings): void {
  const skills = arrayIn(card.skills).map(objectIn);
  const ids = new Set<unknown>();
  for (const [index, { id }] of skills.entries()) {
    if (typeof id === 'string' && ids.has(id))
      findings.warning(
        `$.skills[${index}].id`,
        'unique-skill-id',
        `Another skill is ${quote(id)} too.`,
        'Give each skill an ID of its own.',
      );
    ids.add(id);
  }
  const schemes = objectIn(card.securitySchemes);
  const checkNames = (names: unknown, path: string): void => {
    for (const name of Object.keys(objectIn(names)).filter((each) => !Object.hasOwn(schemes, each)))
      findings.error(
        childPath(path, name),
        'undefined-scheme',
        `It requires ${quote(name)}, which securitySchemes does not define.`,
        'Define the scheme, or drop the requirement.',
      );
  };
  for (const [place, { security, securityRequirements }] of [card, ...skills].entries()) {
    const path = place === 0 ? '$' : `$.skills[${place - 1}]`;
    for (const [index, entry] of arrayIn(security).entries()) checkNames(entry, `${path}.security[${index}]`);
    for (const [index, entry] of arrayIn(securityRequirements).map(objectIn).entries()) {
      const at = `${path}.securityRequirements[${index}]`;
      checkNames(entry.schemes, `${at}.schemes`);
      if (!('schemes' in entry) && Object.keys(entry).length > 0)
        findings.warning(
          at,
          'requirement-version',
          'It has no "schemes", so v1.0 clients read it as requiring nothing.',
          'Write it as {"schemes": {"name": {"list": ["scope"]}}}.',
        );
    }
  }
}

function checkSignatureHeaders({ signatures }: JsonObject, findings: Findings): void {
  for (const [index, entry] of arrayIn(signatures).map(objectIn).entries()) {
    const header = protectedHeaderOf(entry);
    const missing = ['alg', 'typ', 'kid'].filter((name) => !header[name]);
    if (typeof entry.protected === 'string' && missing.length > 0)
      findings.warning(
        `$.signatures[${index}].protected`,
        'signature-header',
        `It has no ${missing.join(' or ')}, so the JavaScript SDK rejects the signature.`,
        'Sign the card again, with alg, typ and kid in the protected header.',
      );
  }
}

export function protectedHeaderOf(signature: JsonObject): JsonObject {
  return objectIn(parseJson(Buffer.from(stringIn(signature.protected) ?? '', 'base64url').toString()));
}
