import type { LiveSnapshot, ShellCommand } from '../../shared/console';
import type { NetworkSettings } from '../../shared/settings';
import { runDoctor } from '../crawl/doctor';
import { checkNetworkSettings } from '../net/network-settings';
import { RUNTIME, VERSION } from '../package-info';
import { api } from './base';
import { eventsOf } from './streams';

export const app = {
  info: api.app.info.handler(({ context: { host, services, demo } }) => ({
    version: VERSION,
    runtime: RUNTIME,
    isDesktop: host.options.desktop !== undefined,
    dataDir: services.folder.root,
    identity: services.identities.get(),
    network: services.networkSettings(),
    pinned: Object.keys(services.pinned) as (keyof NetworkSettings)[],
    theme: host.own.services.settings.get('theme') ?? 'system',
    hasCrawls: services.crawls.all().length > 0,
    examples: demo?.examples ?? [],
  })),
  watch: api.app.watch.handler(async function* ({ context: { monitor }, signal }) {
    yield monitor.snapshot;
    yield* eventsOf<LiveSnapshot>(monitor, 'change', signal);
  }),
  commands: api.app.commands.handler(({ context, signal }) =>
    eventsOf<ShellCommand>(context.host, 'command', signal),
  ),
  doctor: api.app.doctor.handler(({ context: { services } }) =>
    runDoctor(services, services.networkSettings()),
  ),
};

export const settings = {
  setIdentity: api.settings.setIdentity.handler(
    ({ context, input }) => void context.services.identities.set(input),
  ),
  setNetwork: api.settings.setNetwork.handler(({ context: { services }, input }) => {
    checkNetworkSettings(input);
    // What is pinned for this run, such as the demo's ports, must not outlive it.
    const saved = Object.entries(input).filter(([key]) => !(key in services.pinned));
    services.settings.set('network', { ...services.settings.get('network'), ...Object.fromEntries(saved) });
  }),
  setTheme: api.settings.setTheme.handler(({ context: { host }, input }) => {
    host.own.services.settings.set('theme', input);
    host.options.desktop?.applyTheme(input);
  }),
  setDataDir: api.settings.setDataDir.handler(({ context, input }) => context.host.switchTo(input.trim())),
  choosePath: api.settings.choosePath.handler(({ context, input }) => context.host.desktop.choosePath(input)),
  revealDataDir: api.settings.revealDataDir.handler(({ context }) =>
    context.host.desktop.reveal(context.services.folder.root),
  ),
};
