import { quote } from '../basics/format';
import { isObject, parseJson, type JsonObject } from '../basics/json';
import { shapeOf } from '../cards/shape';
import { WRAPPINGS } from '../cards/validation';
import { MAX_CARD_BYTES, type StepPath } from '../census/method';
import { PUBLISH, listed, type Explanation } from './explanation';
import { headerValues, holdsCard, type RequestTrace } from './trace';

type Fault = { fault: string; fix: string };

const TOO_LARGE: Fault = {
  fault: 'is over 256 KiB, where the census stops reading',
  fix: 'Shorten the card to 256 KiB or less.',
};
const BAD_SYNTAX: Fault = {
  fault: 'has a JSON syntax error',
  fix: 'Fix the syntax: JSON allows no comments, trailing commas, no-break spaces, or single or curly quotation marks. The validator shows where it goes wrong.',
};
const COMPRESSED_TWICE: Fault = {
  fault: 'is compressed twice',
  fix: 'Store the card uncompressed, and leave compression to the server.',
};
const ADD_SHAPE = 'Add a supportedInterfaces array (v1.0), or a url and "protocolVersion": "0.3.0" (v0.3).';
const MOST_STARTS = 20;

/** Why a 2xx gave no card. One fault can hide another, so each is set aside in turn and the rest is looked at. */
export function explainBody(step: StepPath, request: RequestTrace | undefined): Explanation {
  const { text = '', truncated = false, wrapped } = request?.body ?? {};
  const inner = wrapped?.text ?? text;
  const isCard = request !== undefined && holdsCard(request);
  const isUnreadable = wrapped?.wrappings.some(
    (wrapping) => wrapping === 'undecodable' || wrapping === 'binary',
  );
  const isTooLarge = truncated || new TextEncoder().encode(inner).length > MAX_CARD_BYTES;
  const isDeclared = /gzip|br|deflate|zstd/i.test(
    headerValues(request?.response?.headers ?? [], 'content-encoding').join(),
  );
  const faults = [
    ...(wrapped?.wrappings ?? []).map((wrapping) =>
      wrapping === 'gzip' && isDeclared ? COMPRESSED_TWICE : WRAPPINGS[wrapping],
    ),
    ...(isUnreadable
      ? []
      : isTooLarge && (isCard || opensAsJson(inner))
        ? faultsOfLong(inner)
        : faultsOfText(inner, isCard)),
  ];
  return {
    cause: `the body at ${step} ${listed(faults.map(({ fault }) => fault))}`,
    fixes: faults.map(({ fix }) => fix),
  };
}

const opensAsJson = (text: string): boolean => /^\s*[{[]/.test(text);

function faultsOfLong(text: string): Fault[] {
  return opensAsJson(text) ? [TOO_LARGE] : [strayText('before', text), TOO_LARGE];
}

function strayText(side: 'before' | 'after', text: string): Fault {
  const words =
    text
      .slice(0, 500)
      .replace(/<[^>]*>/g, '')
      .replace(/\s+/g, ' ')
      .trim() || text.trim();
  const source = /\b(warning|notice|deprecated)\b.*\.php/is.test(text.slice(0, 2_000))
    ? 'a PHP warning'
    : 'other text';
  return {
    fault: `has ${source} ${side} the JSON, ${quote(words)}`,
    fix: `Send nothing ${side} the card's JSON${source === 'other text' ? '' : ': fix the warning, or turn display_errors off'}.`,
  };
}

function faultsOfText(text: string, isCard: boolean): Fault[] {
  if (text.trim() === '')
    return [{ fault: 'is empty', fix: `The server sends no content there. ${PUBLISH}` }];
  const json = parseJson(text);
  if (json !== undefined) return faultsOfJson(json);
  if (!isCard && !opensAsJson(text))
    return /^\s*</.test(text)
      ? [
          {
            fault: 'is an HTML page (a soft 404)',
            fix: `Exempt /.well-known/ from the site's catch-all route. ${PUBLISH}`,
          },
        ]
      : [{ fault: `is text that is not JSON, ${quote(text.trim())}`, fix: PUBLISH }];

  const end = text.lastIndexOf('}') + 1;
  const starts = [...text.matchAll(/\{(?=\s*")/g)].slice(0, MOST_STARTS).map(({ index }) => index);
  const start = starts.find((index) => parseJson(text.slice(index, end)) !== undefined);
  const [before, after] = [text.slice(0, start ?? starts[0] ?? 0), text.slice(end)];
  if (opensAsJson(before)) return [BAD_SYNTAX];
  return [
    ...(before.trim() || before.includes('\uFEFF') ? [strayText('before', before)] : []),
    ...(start !== undefined && after.trim() ? [strayText('after', after)] : []),
    ...(start === undefined ? [BAD_SYNTAX] : faultsOfJson(parseJson(text.slice(start, end)))),
  ];
}

function faultsOfJson(json: unknown): Fault[] {
  const shape = shapeOf(json);
  if (shape === 'card-v1' || shape === 'card-v0.3') return [];
  if (shape === 'older-card')
    return [
      {
        fault: 'has the shape of a card from before A2A 0.2.5, which the census does not count',
        fix: fixForShape(json as JsonObject),
      },
    ];
  const members: unknown[] = typeof json === 'string' ? [parseJson(json)] : Object.values(json ?? {});
  const card = members.find((member) => /card/.test(shapeOf(member)));
  if (!card)
    return [
      {
        fault: 'is JSON that has neither card shape',
        fix:
          isObject(json) && 'name' in json
            ? fixForShape(json)
            : `${PUBLISH} It needs a supportedInterfaces array (v1.0), or a url and a protocolVersion (v0.3).`,
      },
    ];
  const holder =
    typeof json === 'string' ? 'a JSON string' : Array.isArray(json) ? 'an array' : 'another object';
  return [
    {
      fault: `holds the card inside ${holder}`,
      fix: 'Serve the card by itself, as the outermost JSON object.',
    },
    ...faultsOfJson(card),
  ];
}

function fixForShape(card: JsonObject): string {
  if ('supported_interfaces' in card || 'protocol_version' in card)
    return 'Write the field names in camelCase, such as supportedInterfaces and protocolVersion.';
  if ('supportedInterfaces' in card) return 'Make supportedInterfaces an array.';
  return typeof card.url === 'string' && typeof card.protocolVersion === 'number'
    ? 'Make protocolVersion a string, such as "0.3.0".'
    : ADD_SHAPE;
}
