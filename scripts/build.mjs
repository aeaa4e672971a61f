import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import react from '@vitejs/plugin-react';
import { build } from 'esbuild';
import ts from 'typescript';
import { build as buildPage } from 'vite';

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
    entryPoints: {
      cli: 'electron/cli/main.ts',
      main: 'electron/main.ts',
      etiquette: 'electron/etiquette/index.ts',
    },
  }),
  // A sandboxed preload must be one CommonJS file, and so must a worker inside Electron's app archive.
  build({
    ...forNode,
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    entryNames: '[name]',
    entryPoints: ['electron/preload.ts', './electron/**/*-worker.ts'],
    define: { 'import.meta.dirname': '__dirname' },
  }),
  buildPage({
    configFile: false,
    root: 'renderer',
    base: './',
    logLevel: 'warn',
    plugins: [react()],
    // The content security policy bars inlined fonts, and the bundle is read from the local disk.
    build: {
      outDir: '../dist/renderer',
      emptyOutDir: false,
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 2_000,
    },
  }),
]);

// The types of `canvass/etiquette`. They lie in these two files, so no other needs to be compiled.
for (const source of ['electron/etiquette/index.ts', 'shared/visits.ts']) {
  const target = `dist/types/${source.replace(/ts$/, 'd.ts')}`;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, ts.transpileDeclaration(readFileSync(source, 'utf8'), {}).outputText);
}
