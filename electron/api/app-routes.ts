import type { LiveSnapshot, ShellCommand } from '../../shared/api/console';
import type { NetworkSettings } from '../../shared/settings/settings';
import { holdsData } from '../app/change-folder';
import { RUNTIME, VERSION } from '../base/package-info';
import { zipOf } from '../base/zip';
import { api, eventsOf } from './base';

export const app = {
  info: api.app.info.handler(({ context: { host, app } }) => ({
    version: VERSION,
    runtime: RUNTIME,
    isDesktop: host.options.desktop !== undefined,
    dataDir: app.folder.root,
    dataDirGivenBy: host.dataDirGivenBy,
    identity: app.settings.identities.get(),
    missingKeys: app.settings.identities.missingKeys(),
    network: app.settings.network(),
    pinned: Object.keys(app.settings.pinned) as (keyof NetworkSettings)[],
    theme: host.own.app.settings.theme(),
    hasCrawls: app.crawls.all().length > 0,
    examples: app.examples ?? [],
  })),
  watch: api.app.watch.handler(async function* ({ context: { monitor }, signal }) {
    yield monitor.snapshot;
    yield* eventsOf<LiveSnapshot>(monitor, 'change', signal);
  }),
  commands: api.app.commands.handler(({ context, signal }) =>
    eventsOf<ShellCommand>(context.host, 'command', signal),
  ),
  doctor: api.app.doctor.handler(({ context }) => context.app.doctor()),
};

export const settings = {
  setIdentity: api.settings.setIdentity.handler(
    ({ context, input }) => void context.app.settings.identities.set(input),
  ),
  setNetwork: api.settings.setNetwork.handler(({ context, input }) => context.app.settings.setNetwork(input)),
  setTheme: api.settings.setTheme.handler(({ context: { host }, input }) => {
    host.own.app.settings.setTheme(input);
    host.options.desktop?.applyTheme(input);
  }),
  checkDataDir: api.settings.checkDataDir.handler(({ context, input }) =>
    holdsData(context.host.own.app, input.trim()),
  ),
  setDataDir: api.settings.setDataDir.handler(({ context, input }) =>
    context.host.switchTo(input.path.trim(), input.contents),
  ),
  choosePath: api.settings.choosePath.handler(({ context, input }) => context.host.desktop.choosePath(input)),
  revealDataDir: api.settings.revealDataDir.handler(({ context }) =>
    context.host.desktop.reveal(context.app.folder.root),
  ),
};

export const keys = {
  all: api.keys.all.handler(({ context }) => context.app.settings.identities.keyInfo()),
  rotate: api.keys.rotate.handler(
    ({ context, input }) => void context.app.settings.identities.keys[input].rotate(),
  ),
  siteKit: api.keys.siteKit.handler(async ({ context }) => {
    const { files, expiresAt } = context.app.site.kit();
    return { zip: new File([await zipOf(files)], 'site-kit.zip'), expiresAt };
  }),
  checkSite: api.keys.checkSite.handler(({ context }) => context.app.site.check()),
};

export const backups = {
  all: api.backups.all.handler(({ context }) => context.app.backups.all()),
  create: api.backups.create.handler(({ context }) => context.app.backups.create()),
  previewRestore: api.backups.previewRestore.handler(({ context, input }) =>
    context.app.backups.previewRestore(input.path),
  ),
  restore: api.backups.restore.handler(({ context, input }) => context.app.backups.restore(input.path)),
};
