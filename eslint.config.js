import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// Imports point one way: shell and CLI → services → rules and net → shared. The renderer knows only shared.
const DOORS = ['shell', 'cli', 'api'];
const SERVICES = [
  'services',
  'crawl',
  'desk',
  'lists',
  'reports',
  'store',
  'demo',
  'etiquette',
  'backup',
  'site-kit',
];

const ELECTRON = {
  name: 'electron',
  allowTypeImports: true,
  message: 'Only main.ts and preload.ts load Electron. Inject it.',
};

function forbid(files, regex, message, { ignores = [], paths = [ELECTRON] } = {}) {
  return {
    files,
    ignores,
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { paths, patterns: [{ regex, message }] }],
    },
  };
}

const folders = (names) => `^\\.\\./(${names.join('|')})(/|$)|/renderer/`;

export default defineConfig(
  { ignores: ['dist', 'release'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    files: ['{electron,renderer,shared}/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['renderer/**'],
    extends: [reactHooks.configs.flat.recommended],
    rules: { 'react-hooks/incompatible-library': 'off' },
  },
  forbid(['electron/**'], '^\\.\\.?/(shell|cli|api)/|/renderer/', 'Services do not know their callers.'),
  forbid(['electron/api/**'], folders(['shell', 'cli']), 'The API does not know its transports.'),
  forbid(['electron/cli/**'], folders(['shell']), 'The command line runs without Electron.'),
  forbid(['electron/shell/**'], folders(['cli']), 'The shell does not know the command line.'),
  forbid(
    ['electron/{main,preload}.ts'],
    '^\\./cli/|/renderer/',
    'The shell does not know the command line.',
    { paths: [] },
  ),
  forbid(['electron/{census,cards}/**'], folders([...DOORS, ...SERVICES]), 'Rules do not know services.'),
  forbid(['electron/net/**'], '^\\.\\./(?!\\.\\./shared/)', 'net knows only shared.'),
  forbid(['shared/**'], '^node:|/(electron|renderer)/', 'shared depends on neither side.'),
  forbid(['renderer/**'], '^node:|/electron/', 'The renderer imports only shared.'),
);
