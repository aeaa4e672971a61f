import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { builtFile } from '../base/package-info';

/** Styles may be inline because Radix injects some. Nothing else may, and nothing comes from elsewhere. */
export const CONTENT_SECURITY_POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/** The bundle is flat, so no path that passes this can leave it. */
const BUNDLE_PATH = /^\/(assets\/)?\w[\w.-]*$/;

export interface ConsoleFile {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer> | string;
}

/** One file of the built console, for either transport. These hold no data, so they need no token. */
export async function consoleFile(pathname: string): Promise<ConsoleFile> {
  const path = pathname === '/' ? '/index.html' : pathname;
  const type = BUNDLE_PATH.test(path) ? TYPES[extname(path)] : undefined;
  const body = type ? await readFile(builtFile(`renderer${path}`)).catch(() => null) : null;
  const headers = {
    'Content-Type': (body && type) ?? 'text/plain',
    'Content-Security-Policy': CONTENT_SECURITY_POLICY,
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'no-referrer',
    'Cache-Control': 'no-cache',
  };
  return body
    ? { status: 200, headers, body: new Uint8Array(body) }
    : { status: 404, headers, body: 'Not found' };
}
