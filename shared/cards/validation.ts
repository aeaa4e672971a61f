import { isUtf16, textOf } from '../basics/text';

export const MAX_CARD_FILE_BYTES = 2 * 1024 * 1024;

/** What can keep the bytes of a card from being read as JSON, which is plain UTF-8 (RFC 8259 §8.1). */
export const WRAPPINGS = {
  gzip: {
    fault: 'is compressed with gzip, and no header says so',
    fix: 'Serve the card uncompressed, or send "Content-Encoding: gzip" with it.',
  },
  'utf-16': { fault: 'is UTF-16 text, where JSON must be UTF-8', fix: 'Save the card as UTF-8.' },
  undecodable: {
    fault: 'is not in the coding that its Content-Encoding header names',
    fix: 'Serve the card uncompressed, with no Content-Encoding header.',
  },
  binary: { fault: 'is binary data, and not text', fix: 'Serve the card as plain UTF-8 text.' },
} as const;

export type Wrapping = keyof typeof WRAPPINGS;

export interface CardSource {
  text: string;
  wrappings: Wrapping[];
}

export function cardInFile(bytes: Uint8Array): CardSource {
  return { text: textOf(bytes), wrappings: isUtf16(bytes) ? ['utf-16'] : [] };
}

export interface Position {
  /** Both count from 1. */
  line: number;
  column: number;
}

/** Its position is that of its path, or of the object that lacks the field. */
export interface CardFinding extends Position {
  /** Such as `$.skills[0].tags`. */
  path: string;
  severity: 'error' | 'warning' | 'note';
  rule: string;
  message: string;
  fix: string;
}

export const CARD_VERSIONS = {
  'v1.0': 'A2A v1.0',
  'v0.3': 'A2A v0.3',
  hybrid: 'A hybrid of v1.0 and v0.3, checked as v1.0',
  older: 'A card from before A2A 0.2.5',
  none: 'Not an Agent Card',
} as const;

export interface ValidateOptions {
  /** Check against this version of A2A, and not the card's own. */
  as?: '1.0' | '0.3';
}

export interface Validation {
  /** True if no finding is an error. */
  valid: boolean;
  version: keyof typeof CARD_VERSIONS;
  /** Whether the census would count it. Its test is looser than validity. */
  counted: boolean;
  signatures: number;
  findings: CardFinding[];
  /** Where text that is not JSON goes wrong. */
  position?: Position;
  /** Set if it was checked against another version than its own. */
  checkedAs?: 'v1.0' | 'v0.3';
}

export type SignedForm = 'specification' | 'as-served' | 'javascript' | 'python-1' | 'python-0.3';

export interface SignatureResult {
  index: number;
  /** Whether it matches any form of the card. It covers the whole card only if nothing is `unprotected`. */
  verified: boolean;
  form: SignedForm | null;
  /** The paths that the matched form leaves out. They may have been changed or added since. */
  unprotected: string[];
  /** Set if it could not be checked with its algorithm, which says nothing about the card. */
  unsupported?: true;
  /** Set if it was compared with a key, and does not match. Otherwise, one that is not verified was never checked. */
  isMismatch?: true;
  message: string;
  /** What a match does and does not prove. */
  meaning: string | null;
}

export function describeValidation({ valid, version, counted, checkedAs }: Validation): string {
  return `${valid ? 'Valid' : 'Invalid'}${checkedAs ? ` as ${checkedAs}` : ''}. ${CARD_VERSIONS[version]}. ${counted && !valid ? COUNTED_THOUGH_INVALID : `The census ${counted ? 'counts' : 'does not count'} it.`}`;
}

export function coversAll({ verified, unprotected }: SignatureResult): boolean {
  return verified && unprotected.length === 0;
}

export function describeSignature(result: SignatureResult): string {
  if (result.unsupported) return `Signature ${result.index + 1} is unsupported, and was not checked.`;
  const standing = coversAll(result)
    ? 'is verified'
    : result.verified
      ? 'covers only a part of the card'
      : result.isMismatch
        ? 'does NOT match'
        : 'was not checked';
  return `Signature ${result.index + 1} ${standing}.`;
}

export const COUNTED_THOUGH_INVALID =
  'The census recognises a card by its shape alone, so it counts this one, but A2A clients may reject it.';
