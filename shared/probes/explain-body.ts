import { parse as parseLeniently } from 'jsonc-parser';
import { quote } from '../basics/format';
import { isObject, parseJson, type JsonObject } from '../basics/json';
import { shapeOf } from '../cards/declarations';
import { WRAPPINGS } from '../cards/validation';
import { MAX_CARD_BYTES, type StepPath } from '../census/method';
import { membersOf, hasCardKeys, objectStartsIn, opensAsJson, holdsCard } from './body-kind';
import { PUBLISH, listed, type Explanation } from './explanation';
import { responseHeader, type RequestTrace } from './trace';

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
const SOFT_404: Fault = {
  fault: 'is an HTML page (a soft 404)',
  fix: `Exempt /.well-known/ from the site's catch-all route. ${PUBLISH}`,
};
const ERROR_KEYS = /^(errors?|message|code|status(_?code)?|detail)$/i;
const ADD_SHAPE = 'Add a supportedInterfaces array (v1.0), or a url and "protocolVersion": "0.3.0" (v0.3).';

/** Why a 2xx gave no card. One fault can hide another, so each is set aside in turn and the rest is looked at. */
export function explainBody(step: StepPath, request: RequestTrace | undefined): Explanation {
  const { text = '', truncated = false, wrapped } = request?.body ?? {};
  const inner = wrapped?.text ?? text;
  const isCard = request !== undefined && holdsCard(request);
  const isUnreadable = wrapped?.wrappings.some(
    (wrapping) => wrapping === 'undecodable' || wrapping === 'binary',
  );
  const isTooLarge = truncated || new TextEncoder().encode(inner).length > MAX_CARD_BYTES;
  const isDeclared = /gzip|br|deflate|zstd/i.test(responseHeader(request, 'content-encoding').join());
  const faults = (wrapped?.wrappings ?? []).map((wrapping): Fault =>
    wrapping === 'gzip' && isDeclared ? COMPRESSED_TWICE : WRAPPINGS[wrapping],
  );
  const isLong = isTooLarge && (isCard || opensAsJson(inner));
  if (!isUnreadable)
    faults.push(...(isLong ? faultsOfLong(inner, truncated && !wrapped) : faultsOfText(inner, isCard)));
  return {
    cause: `the body at ${step} ${listed(faults.map(({ fault }) => fault))}`,
    fixes: faults.map(({ fix }) => fix),
  };
}

function faultsOfLong(text: string, isCut: boolean): Fault[] {
  if (!isCut && text.trimEnd().endsWith('}')) return [TOO_LARGE, ...faultsOfText(text, true)];
  return opensAsJson(text) ? [TOO_LARGE] : [strayText('before', text), TOO_LARGE];
}

function strayText(side: 'before' | 'after', text: string): Fault {
  const words =
    text
      .slice(0, 500)
      .replace(/<[^>]*>/g, '')
      .replace(/\s+/g, ' ')
      .trim() || text.trim();
  return {
    fault: `has other text ${side} the JSON, ${quote(words)}`,
    fix: `Send nothing ${side} the card's JSON. If that text is an error message, fix its cause, or in PHP turn display_errors off.`,
  };
}

function faultsOfText(text: string, isCard: boolean): Fault[] {
  if (text.trim() === '')
    return [{ fault: 'is empty', fix: `The server sends no content there. ${PUBLISH}` }];
  const json = parseJson(text);
  if (json !== undefined) return faultsOfJson(json);
  if (!isCard && !opensAsJson(text))
    return [
      /^\s*</.test(text)
        ? SOFT_404
        : { fault: `is text that is not JSON, ${quote(text.trim())}`, fix: PUBLISH },
    ];

  const end = text.lastIndexOf('}') + 1;
  const starts = objectStartsIn(text);
  const start = starts.find((index) => parseJson(text.slice(index, end)) !== undefined);
  const [before, after] = [text.slice(0, start ?? starts[0] ?? 0), text.slice(end)];
  if (opensAsJson(before)) return faultsOfMalformed(text);
  return [
    ...(before.trim() || before.includes('\uFEFF') ? [strayText('before', before)] : []),
    ...((start !== undefined || /^\s*</.test(after)) && after.trim() ? [strayText('after', after)] : []),
    ...(start === undefined
      ? faultsOfMalformed(text.slice(starts[0] ?? 0))
      : faultsOfJson(parseJson(text.slice(start, end)))),
  ];
}

/** A lenient reading shows what would still be wrong once the syntax is fixed. */
function faultsOfMalformed(text: string): Fault[] {
  try {
    const json: unknown = parseLeniently(text.replace(text.includes('"') ? /[“”]/g : /['‘’“”]/g, '"'));
    // A text that is cut short has lost the fields that would give it a shape.
    const isWhole =
      /[}\]][^{}[\]"]*$/.test(text.slice(-200)) && text.split('{').length === text.split('}').length;
    return [
      BAD_SYNTAX,
      ...(isWhole && (hasCardKeys(json) || membersOf(json).some(hasCardKeys)) ? faultsOfJson(json) : []),
    ];
  } catch {
    // It nests too deep to follow.
    return [BAD_SYNTAX];
  }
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
  if (hasCardKeys(json)) return [shapeless(json as JsonObject)];
  const card = membersOf(json).find((member) => /card/.test(shapeOf(member)) || hasCardKeys(member));
  if (!card) {
    const isAttempt =
      isObject(json) && 'name' in json && !Object.keys(json).some((key) => ERROR_KEYS.test(key));
    return [isAttempt ? shapeless(json) : { fault: 'is JSON, but not an Agent Card', fix: PUBLISH }];
  }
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

function shapeless(card: JsonObject): Fault {
  return { fault: 'is JSON that has neither card shape', fix: fixForShape(card) };
}

function fixForShape(card: JsonObject): string {
  if ('supported_interfaces' in card || 'protocol_version' in card) {
    const renamed = Object.fromEntries(
      Object.entries(card).map(([key, value]) => [
        key.replace(/_(.?)/g, (_, next: string) => next.toUpperCase()),
        value,
      ]),
    );
    const then = shapeOf(renamed).startsWith('card-') ? '' : ` ${fixForShape(renamed)}`;
    return `Write the field names in camelCase, such as supportedInterfaces and protocolVersion.${then}`;
  }
  if ('supportedInterfaces' in card) return 'Make supportedInterfaces an array.';
  return typeof card.url === 'string' && typeof card.protocolVersion === 'number'
    ? 'Make protocolVersion a string, such as "0.3.0".'
    : ADD_SHAPE;
}
