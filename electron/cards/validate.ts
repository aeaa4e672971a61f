import { parseTree, printParseErrorCode, visit, type JSONVisitor, type Node } from 'jsonc-parser';
import { quote } from '../../shared/basics/format';
import { arrayIn, childPath, isObject, parseJson, type JsonObject } from '../../shared/basics/json';
import { interfacesIn, shapeOf } from '../../shared/cards/declarations';
import {
  WRAPPINGS,
  type Position,
  type ValidateOptions,
  type Validation,
  type Wrapping,
} from '../../shared/cards/validation';
import { MAX_CARD_BYTES } from '../../shared/census/method';
import { FieldCheck } from './check-fields';
import { checkMeaning, isHybrid } from './check-meaning';
import { Findings } from './findings';
import { CARD_FIELDS, type SpecVersion } from './schema';

const SEGMENT = /\.(\w+)|\[(\d+|"(?:[^"\\]|\\.)*")\]/g;

function treeOf(text: string): Node | undefined {
  try {
    return parseTree(text);
  } catch {
    // It nests too deep to follow.
    return undefined;
  }
}

/** Of a repeated key, the last counts, as it does for `JSON.parse`. */
function childOf({ type, children = [] }: Node, key: string | number): Node | undefined {
  if (typeof key === 'number') return type === 'array' ? children[key] : undefined;
  return type === 'object'
    ? children.findLast((property) => property.children?.[0]?.value === key)?.children?.[1]
    : undefined;
}

/** Keys that appear again in their object, of which readers take either value. The outermost come first. */
export function* repeatedKeysIn(
  root: Node | undefined,
): Generator<{ key: string; path: string; offset: number }> {
  const holders: [node: Node, path: () => string][] = root ? [[root, () => '$']] : [];
  for (const [{ type, children = [] }, pathOf] of holders) {
    const keys = new Set<string>();
    for (const [index, child] of children.entries()) {
      const [key, value] =
        type === 'array' ? [index, child] : [String(child.children?.[0]?.value), child.children?.[1]];
      const path = (): string => childPath(pathOf(), key);
      if (value?.children) holders.push([value, path]);
      if (typeof key === 'number') continue;
      if (keys.has(key)) yield { key, path: path(), offset: child.offset };
      keys.add(key);
    }
  }
}

/** Gives the way to find where a path is in a JSON text: at its key, or else at the nearest part of it that exists. */
function locator(text: string, root: Node | undefined): (finding: { path: string }) => Position {
  const lineStarts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map(({ 0: end, index }) => index + end.length)];
  return ({ path }) => {
    let node = root;
    for (const [, name, literal = ''] of path.matchAll(SEGMENT)) {
      const child = node && childOf(node, name ?? (JSON.parse(literal) as string | number));
      if (!child) break;
      node = child;
    }
    const offset = (node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0;
    const line = lineStarts.findLastIndex((start) => start <= offset);
    return { line: line + 1, column: offset - (lineStarts[line] ?? 0) + 1 };
  };
}

const FIX_SYNTAX =
  'Fix the syntax there. JSON allows no comments, trailing commas, no-break spaces, or single or curly quotation marks.';
const SYNTAX_FIXES: [sign: RegExp, fix: string][] = [
  [/^\s*$/, 'It is empty. Put the card in it.'],
  [/^\s*</, 'This is a web page. Serve the card itself.'],
  [/^\s*[^\s{["]/, 'Delete everything before the first { and after the last }.'],
];

/** `wrappings` says what the bytes were, if not plain UTF-8. */
export function validateCard(
  source: string,
  wrappings: readonly Wrapping[] = [],
  { as, isSimulated }: ValidateOptions & { isSimulated?: boolean } = {},
): Validation {
  const findings = new Findings(isSimulated);
  for (const { fault, fix } of wrappings.map((wrapping) => WRAPPINGS[wrapping]))
    findings.error('$', 'encoding', `It ${fault}.`, fix);
  const text = source.replace(/^\uFEFF/, '');
  const card = parseJson(text);
  const none = { valid: false, version: 'none', counted: false, signatures: 0 } as const;
  if (card === undefined) {
    const { cause, ...position } = syntaxError(text);
    findings.error(
      '$',
      'json-syntax',
      `This is not JSON: ${cause} at line ${position.line}, column ${position.column}.`,
      SYNTAX_FIXES.find(([sign]) => sign.test(text))?.[1] ?? FIX_SYNTAX,
    );
    const start = { line: 1, column: 1 };
    return {
      ...none,
      position,
      findings: findings.list(({ rule }) => (rule === 'json-syntax' ? position : start)),
    };
  }
  const tree = treeOf(text);
  for (const { key, path } of repeatedKeysIn(tree))
    findings.warning(
      path,
      'repeated-key',
      `The key ${quote(key)} appears more than once. This check reads the last value, and a client may read another or refuse the card.`,
      'Keep only one.',
    );
  const positionOf = locator(text, tree);
  function notACard(path: string, message: string, fix: string): Validation {
    findings.error(path, 'card-shape', message, fix);
    return { ...none, findings: findings.list(positionOf) };
  }
  if (!isObject(card))
    return notACard(
      '$',
      'A card is a JSON object, and this is not.',
      'Serve one object, with no array around it.',
    );
  const holder =
    shapeOf(card) === 'object' && Object.keys(card).find((key) => /card/.test(shapeOf(card[key])));
  if (holder)
    return notACard(
      childPath('$', holder),
      'The card is inside another object.',
      'Serve the card by itself, as the outermost object.',
    );

  if (text.includes('\uFFFD'))
    findings.warning(
      '$',
      'encoding',
      'It has bytes that are not UTF-8, or the sign \uFFFD that stands for them. Strict clients refuse such bytes.',
      'Type those characters again, and save the card as UTF-8.',
    );
  const isTooLarge = Buffer.byteLength(source) > MAX_CARD_BYTES;
  if (isTooLarge)
    findings.warning('$', 'size', 'It is over 256 KiB, where the census stops reading.', 'Shorten it.');
  const checkedAs = as && (`v${as}` as const);
  const version = examine(card, findings, checkedAs);
  return {
    valid: findings.errorRules.size === 0,
    version,
    counted: shapeOf(card).startsWith('card-') && !isTooLarge && wrappings.length === 0,
    signatures: arrayIn(card.signatures).length,
    ...(checkedAs && checkedAs !== version && { checkedAs }),
    findings: findings.list(positionOf),
  };
}

/** All of them, where a list of findings is cut. */
export function errorRulesOf(card: JsonObject): string[] {
  const findings = new Findings();
  examine(card, findings);
  return [...findings.errorRules].sort();
}

function examine(card: JsonObject, findings: Findings, wanted?: SpecVersion): Validation['version'] {
  const shape = shapeOf(card);
  const spec = wanted ?? (shape === 'card-v1' || (shape === 'object' && !('url' in card)) ? 'v1.0' : 'v0.3');
  if (shape === 'older-card' || shape === 'object')
    findings.error(
      '$',
      shape === 'object' ? 'card-shape' : 'older-card',
      `It has ${shape === 'object' ? 'neither card shape' : 'the shape of a card from before A2A 0.2.5'}. The other findings say what ${spec} needs.`,
      'Add supportedInterfaces for v1.0, or url and protocolVersion for v0.3.',
    );
  const interfaces = spec === 'v1.0' && card.supportedInterfaces === undefined ? interfacesFor(card) : [];
  if (interfaces.length > 0)
    findings.error(
      '$.supportedInterfaces',
      'required-field',
      'v1.0 requires "supportedInterfaces".',
      `Add "supportedInterfaces": ${JSON.stringify(interfaces)}. Give each the version of A2A that its endpoint really speaks.`,
    );
  const fields = Object.entries(CARD_FIELDS[spec]).filter(
    ([key]) => key !== 'supportedInterfaces' || interfaces.length === 0,
  );
  new FieldCheck(spec, findings).fields(card, Object.fromEntries(fields), '$');
  checkMeaning(card, spec, findings);
  if (shape === 'card-v1') return isHybrid(card) ? 'hybrid' : 'v1.0';
  return shape === 'card-v0.3' ? 'v0.3' : shape === 'older-card' ? 'older' : 'none';
}

const MOST_SUGGESTED = 11;

/** The endpoints of a v0.3 card, as v1.0 writes them. */
function interfacesFor(card: JsonObject): object[] {
  const declared = interfacesIn({ preferredTransport: 'JSONRPC', ...card }, 'card-v0.3').slice(
    0,
    MOST_SUGGESTED,
  );
  const entries = declared.flatMap(({ url, transport }) =>
    typeof url === 'string' && typeof transport === 'string'
      ? { url, protocolBinding: transport, protocolVersion: '1.0' }
      : [],
  );
  return [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()];
}

/** `JSON.parse` does not always say where. */
function syntaxError(text: string): { line: number; column: number; cause: string } {
  let first = { line: 1, column: 1, cause: 'a syntax error' };
  try {
    const onError: JSONVisitor['onError'] = (code, _offset, _length, line, column) => {
      const cause = printParseErrorCode(code).replace(/(?<=[a-z])[A-Z]/g, ' $&');
      first = { line: line + 1, column: column + 1, cause: cause.toLowerCase() };
      throw new Error('The first error is enough.');
    };
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Either that, or nesting too deep to follow.
  }
  return first;
}
