const UNRESERVED = /[A-Za-z0-9._~-]/;

/**
 * Escapes, and the bytes that a URL cannot hold raw. In a path, `*` and `$` are ordinary characters;
 * in a pattern, so is a `$` that is not last.
 */
const TO_REWRITE = {
  path: /%[0-9a-f]{2}|[^!-~]|["'<>`{}*$]/gi,
  pattern: /%[0-9a-f]{2}|[^!-~]|["'<>`{}]|\$(?!$)/gi,
};

/** One spelling for all that RFC 9309 §2.2.2 treats as equal. Takes one character for each byte. */
export function canonicalPath(bytes: string, role: 'path' | 'pattern'): string {
  return bytes.replace(TO_REWRITE[role], (found) => {
    if (found.length === 1) return `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
    const character = String.fromCharCode(parseInt(found.slice(1), 16));
    return UNRESERVED.test(character) ? character : found.toUpperCase();
  });
}

/**
 * Takes canonical forms. Each literal is sought once, from where the last one ended: the earliest
 * match always leaves the most room for the rest, so no pattern can force backtracking.
 */
export function matchesPattern(pattern: string, path: string): boolean {
  const anchored = pattern.endsWith('$');
  const end = anchored ? pattern.length - 1 : pattern.length;
  let star = pattern.indexOf('*');
  if (star < 0) return anchored ? path === pattern.slice(0, end) : path.startsWith(pattern);
  if (!path.startsWith(pattern.slice(0, star))) return false;

  let matched = star;
  for (;;) {
    const next = pattern.indexOf('*', star + 1);
    const literal = pattern.slice(star + 1, next < 0 ? end : next);
    if (next < 0 && anchored) return path.length - literal.length >= matched && path.endsWith(literal);
    const found = path.indexOf(literal, matched);
    if (found < 0) return false;
    if (next < 0) return true;
    matched = found + literal.length;
    star = next;
  }
}
