export type ProblemKind = 'bad-input' | 'not-found' | 'no-identity' | 'busy' | 'unavailable';

/** Something that the user can mend. Its message names the cause and is shown as it is. */
export class Problem extends Error {
  constructor(
    readonly kind: ProblemKind,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system, TLS, undici or SQLite error, or an empty string. */
export function codeOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
}

export function unreadableFile(path: string, error: unknown): Problem {
  return new Problem(
    'not-found',
    codeOf(error) === 'ENOENT' ? `There is no file ${path}.` : `Cannot read ${path}: ${messageOf(error)}`,
  );
}
