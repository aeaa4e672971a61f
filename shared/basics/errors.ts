export type ProblemKind = 'bad-input' | 'not-found' | 'no-identity' | 'busy' | 'unavailable';

/** Something that the user can fix. Its message names the cause and is shown as it is. */
export class Problem extends Error {
  constructor(
    readonly kind: ProblemKind,
    message: string,
    /** It names a command or a flag, so only the command line shows it. */
    readonly terminalHint = '',
  ) {
    super(message);
  }
}

export const badInput = (message: string, hint?: string): Problem => new Problem('bad-input', message, hint);
export const notFound = (message: string, hint?: string): Problem => new Problem('not-found', message, hint);
export const unavailable = (message: string, hint?: string): Problem =>
  new Problem('unavailable', message, hint);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system, TLS, undici or SQLite error, or an empty string. */
export function codeOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
}

const FILE_FAULTS: Record<string, (path: string) => string> = {
  ENOENT: (path) => `There is no file or folder ${path}.`,
  EISDIR: (path) => `${path} is a folder, but a file is needed.`,
  ENOTDIR: (path) => `${path} cannot be used: a part of that path is a file, but a folder is needed.`,
  EEXIST: (path) => `${path} is a file, but a folder is needed.`,
  EACCES: (path) => `Canvass is not permitted to use ${path}.`,
  EPERM: (path) => `Canvass is not permitted to use ${path}, or another program has it open.`,
  EROFS: (path) => `${path} is on a disk that is read-only.`,
  ENAMETOOLONG: (path) => `The path ${path.slice(0, 100)}… is too long.`,
};

/** A system's error about a path, in words. Null for any other error. A failed read does not name its own path. */
export function describeFileFault(
  error: unknown,
  path = (error as { path?: string } | null)?.path,
): string | null {
  return path ? (FILE_FAULTS[codeOf(error)]?.(path) ?? null) : null;
}

export function unreadableFile(path: string, error: unknown): Problem {
  return notFound(
    codeOf(error) === 'ENOENT'
      ? `There is no file ${path}.`
      : (describeFileFault(error, path) ?? `Cannot read ${path}: ${messageOf(error)}`),
  );
}
