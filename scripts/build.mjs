import { rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// Dependencies stay external: undici is CommonJS, and better-sqlite3 loads a binary by its own path.
const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  packages: 'external',
  outdir: 'dist',
  logLevel: 'warning',
};

await Promise.all([
  build({
    ...forNode,
    format: 'esm',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    entryPoints: { cli: 'electron/cli/main.ts' },
  }),
  // Only CommonJS loads from inside Electron's app archive on a worker thread.
  build({
    ...forNode,
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    entryNames: '[name]',
    entryPoints: ['./electron/**/*-worker.ts'],
    define: { 'import.meta.dirname': '__dirname' },
  }),
]);
