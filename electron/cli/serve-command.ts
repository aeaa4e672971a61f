import { DEFAULT_NETWORK, type NetworkOptions } from '../../shared/settings/settings';
import { pinnedBy } from '../app/settings';
import { checkNetworkSettings } from '../net/network-settings';
import { addCommand, wholeNumber, type CliCommand, type FolderOption } from './options';
import { note, onStopSignal, show } from './terminal';

export function addServeCommand(program: CliCommand): void {
  addCommand(program, 'serve', 'serve the console to a browser on this computer')
    .option('--port <n>', 'the port (default: a free one)', wholeNumber(0, 65_535))
    .networkOptions()
    .action(async (options: FolderOption & NetworkOptions & { port?: number }) => {
      // Loaded here, so that other commands do not pay for the API.
      const [{ Host }, { startWebServer }] = await Promise.all([
        import('../api/host'),
        import('../api/web-server'),
      ]);
      const host = new Host({ dataDir: options.dataDir, pinned: pinnedBy(options) });
      try {
        checkNetworkSettings({ ...DEFAULT_NETWORK, ...pinnedBy(options) });
        const server = await startWebServer(host, options.port ?? 0);
        const stopped = new Promise<void>((resolve) => onStopSignal(resolve));
        note(
          'The console is at this address. Anyone who has it can use your data, so do not share it. Press Ctrl-C to stop.',
        );
        show({ url: server.url }, () => server.url);
        await stopped;
        server.close();
        if (host.workspaces.some(({ app }) => app.crawls.running)) note('Pausing the crawl…');
      } finally {
        await host.close();
      }
    });
}
