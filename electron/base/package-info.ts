import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Both the source and the bundles lie one folder below the root, and shared chunks two. */
function findRoot(folder: string): string {
  return existsSync(join(folder, 'package.json')) ? folder : findRoot(dirname(folder));
}

export const PACKAGE_ROOT: string = findRoot(import.meta.dirname);

export const VERSION: string = (
  JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as { version: string }
).version;

export const RUNTIME: string = [
  process.versions.electron && `Electron ${process.versions.electron}`,
  `Node ${process.versions.node}`,
  `OpenSSL ${process.versions.openssl}`,
  `${process.platform} ${process.arch}`,
]
  .filter(Boolean)
  .join(', ');

/** The absolute path of something that the build makes. */
export function builtFile(name: string): string {
  return join(PACKAGE_ROOT, 'dist', name);
}
