export const MAX_CARD_FILE_BYTES = 2 * 1024 * 1024;

export interface CardFinding {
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

export interface Validation {
  /** True if no finding is an error. */
  valid: boolean;
  version: keyof typeof CARD_VERSIONS;
  /** Whether the census would count it. Its test is looser than validity. */
  counted: boolean;
  signatures: number;
  findings: CardFinding[];
  /** Where text that is not JSON goes wrong. */
  position?: { line: number; column: number };
}

export interface SignatureResult {
  index: number;
  verified: boolean;
  message: string;
  /** What a match does and does not prove. */
  meaning: string | null;
}

export function describeValidation({ valid, version, counted }: Validation): string {
  return `${valid ? 'Valid' : 'Invalid'}. ${CARD_VERSIONS[version]}. The census ${counted ? 'counts' : 'does not count'} it.`;
}
