import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, posix } from 'node:path';
import react from '@vitejs/plugin-react';
import { build } from 'esbuild';
import ts from 'typescript';
import { build as buildPage } from 'vite';

const LIBRARY = { index: 'electron/library/index.ts', etiquette: 'electron/library/etiquette.ts' };

rmSync('dist', { recursive: true, force: true });

// Dependencies stay external to the ES modules, since undici is CommonJS.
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
      ...LIBRARY,
    },
  }),
  // A sandboxed preload must be one CommonJS file, and so must a worker inside Electron's app archive.
  build({
    ...forNode,
    format: 'cjs',
    // Node 20 aborts the process if a thread is ended inside a require() of an ES module, so none is required.
    packages: 'bundle',
    external: ['electron'],
    // The UMD build of jsonc-parser hides its own imports from the bundler.
    mainFields: ['module', 'main'],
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

// Only the declarations that the library's own reach are written. Node's resolution wants each import's extension.
const { options } = ts.convertCompilerOptionsFromJson(
  ts.readConfigFile('tsconfig.json', ts.sys.readFile).config.compilerOptions,
  '.',
);
const program = ts.createProgram(Object.values(LIBRARY), {
  ...options,
  noEmit: false,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: '.',
  outDir: 'dist/types',
});
const sources = new Set(Object.values(LIBRARY));
for (const source of sources)
  program.emit(program.getSourceFile(source), (target, text) => {
    const linked = text.replace(/(?<=from |import\()(['"])(\..*?)\1/g, (_, quote, path) => {
      sources.add(posix.join(posix.dirname(source), `${path}.ts`));
      return `${quote}${path}.js${quote}`;
    });
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, linked);
  });
