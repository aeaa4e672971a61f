import { printParseErrorCode, visit } from 'jsonc-parser';
import { arrayIn, isObject, parseJson, type JsonObject } from '../../shared/json';
import { MAX_CARD_BYTES } from '../../shared/method';
import type { CardFinding, Validation } from '../../shared/validation';
import { checkFields } from './check-fields';
import { checkMeaning, isHybrid } from './check-meaning';
import { CARD_FIELDS } from './schema';
import { shapeOf } from './shape';

const MOST_FINDINGS = 500;
const SEVERITIES = ['error', 'warning', 'note'];

const finding = (
  severity: CardFinding['severity'],
  rule: string,
  message: string,
  fix: string,
): CardFinding => ({ path: '$', severity, rule, message, fix });

/** `bytes` is the size as served, where that is known. */
export function validateCard(source: string, bytes: number = Buffer.byteLength(source)): Validation {
  const text = source.replace(/^\uFEFF/, '');
  const card = parseJson(text);
  const none = { valid: false, version: 'none', counted: false, signatures: 0 } as const;
  if (card === undefined) {
    const { cause, ...position } = syntaxError(text);
    const fix = /^\s*</.test(text)
      ? 'This is a web page. Serve the card itself.'
      : 'Mend the syntax there. JSON allows no comments, trailing commas or single quotation marks.';
    return {
      ...none,
      position,
      findings: [
        finding(
          'error',
          'json-syntax',
          `This is not JSON: ${cause} at line ${position.line}, column ${position.column}.`,
          fix,
        ),
      ],
    };
  }
  if (!isObject(card))
    return {
      ...none,
      findings: [
        finding(
          'error',
          'card-shape',
          'A card is a JSON object, and this is not.',
          'Serve one object, with no array around it.',
        ),
      ],
    };

  const { version, findings } = examine(card);
  const isTooLarge = bytes > MAX_CARD_BYTES;
  if (isTooLarge)
    findings.unshift(
      finding('warning', 'size', 'It is over 256 KiB, where the census stops reading.', 'Shorten it.'),
    );
  findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const rest = findings.splice(MOST_FINDINGS);
  if (rest.length > 0)
    findings.push(
      finding(
        'note',
        'more-findings',
        `There are ${rest.length} more findings.`,
        'Mend these, and check again.',
      ),
    );
  return {
    valid: findings.every(({ severity }) => severity !== 'error'),
    version,
    counted: shapeOf(card).startsWith('card-') && !isTooLarge,
    signatures: arrayIn(card.signatures).length,
    findings,
  };
}

function examine(card: JsonObject): Pick<Validation, 'version' | 'findings'> {
  const shape = shapeOf(card);
  const isV1 = shape === 'card-v1' || (shape === 'object' && !('url' in card));
  const spec = isV1 ? 'v1.0' : 'v0.3';
  const findings = [...checkFields(card, CARD_FIELDS[spec], '$', spec), ...checkMeaning(card, spec)];
  const upgrade = 'Add supportedInterfaces for v1.0, or url and protocolVersion for v0.3.';
  if (shape === 'card-v1') return { version: isHybrid(card) ? 'hybrid' : 'v1.0', findings };
  if (shape === 'card-v0.3') return { version: 'v0.3', findings };
  if (shape === 'older-card') {
    const older = finding(
      'error',
      'older-card',
      'It has the shape of a card from before A2A 0.2.5. The other findings say what v0.3 needs.',
      upgrade,
    );
    return { version: 'older', findings: [older, ...findings] };
  }
  return {
    version: 'none',
    findings: [
      finding(
        'error',
        'card-shape',
        `It has neither card shape. The other findings say what ${spec} needs.`,
        upgrade,
      ),
      ...findings,
    ],
  };
}

/** `JSON.parse` does not always say where. */
function syntaxError(text: string): { line: number; column: number; cause: string } {
  let first = { line: 1, column: 1, cause: 'a syntax error' };
  try {
    const onError = (
      code: Parameters<typeof printParseErrorCode>[0],
      _offset: number,
      _length: number,
      line: number,
      column: number,
    ): never => {
      first = {
        line: line + 1,
        column: column + 1,
        cause: printParseErrorCode(code)
          .replace(/(?<=[a-z])[A-Z]/g, ' $&')
          .toLowerCase(),
      };
      throw new Error('The first error is enough.');
    };
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Either that, or nesting too deep to follow.
  }
  return first;
}
