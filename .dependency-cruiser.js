/** From the top. A folder imports from the layers below its own, and from nothing beside it but what `BESIDE` allows. */
const LAYERS = [
  ['shell', 'cli', 'api', 'library'],
  ['app'],
  ['crawl', 'crawl-files', 'desk', 'reports', 'backup', 'etiquette', 'site-kit', 'demo'],
  ['census', 'cards', 'lists', 'identity'],
  ['fetch', 'health'],
  ['net', 'store', 'workers'],
  ['base'],
];

/** The shell and `canvass serve` each carry the API. Fetching reports to health, and asks it. */
const BESIDE = { shell: ['api'], cli: ['api'], fetch: ['health'] };

/** Rules know nothing of the store. */
const BARRED = Object.fromEntries(LAYERS[3].map((folder) => [folder, ['store']]));

const inFolders = (folders) => `^electron/(${folders.join('|')})/`;

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => {
    const below = LAYERS.slice(depth + 1)
      .flat()
      .filter((other) => !BARRED[folder]?.includes(other));
    return {
      name: `layer-of-${folder}`,
      from: { path: inFolders([folder]) },
      to: { path: '^electron/', pathNot: inFolders([folder, ...(BESIDE[folder] ?? []), ...below]) },
    };
  }),
);

export default {
  forbidden: [
    ...layerRules,
    {
      name: 'every-folder-has-a-layer',
      from: { path: '^electron/[^/]+/', pathNot: inFolders(LAYERS.flat()) },
      to: {},
    },
    {
      name: 'no-cycle-of-folders',
      scope: 'folder',
      from: { path: '^(electron|shared)/' },
      to: { circular: true },
    },
    { name: 'no-cycle-of-files', from: {}, to: { circular: true } },
    { name: 'main-process-knows-no-screen', from: { path: '^electron/' }, to: { path: '^renderer/' } },
    { name: 'screens-import-only-shared', from: { path: '^(renderer|shared)/' }, to: { path: '^electron/' } },
    {
      name: 'only-the-shell-knows-electron',
      from: { pathNot: '^electron/(shell/|main\\.ts|preload\\.ts)' },
      to: { path: '^node_modules/electron/' },
    },
    { name: 'shared-knows-no-screen', from: { path: '^shared/' }, to: { path: '^renderer/' } },
    { name: 'no-node-in-the-page', from: { path: '^(renderer|shared)/' }, to: { dependencyTypes: ['core'] } },
  ].map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
  },
};
