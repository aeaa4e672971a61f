import { followCrawl } from './progress';
import { addCommand, type CliCommand, type CommonOptions } from './options';
import { note, plain } from './terminal';

export function addDemoCommand(program: CliCommand): void {
  addCommand(
    program,
    'demo',
    'crawl simulated sites on this computer; needs no internet and no set-up',
  ).action(async (options: CommonOptions) => {
    const { openDemo } = await import('../app/demo');
    const demo = await openDemo(options.dataDir);
    try {
      const { crawls, folder, lists, site } = demo;
      note('Crawling simulated sites on this computer. Nothing is sent to the internet.\n');
      const [list] = await Promise.all([lists.read({ kind: 'demo' }), site.checkKeyDirectory()]);
      await followCrawl(
        crawls,
        await crawls.start(list, { vantage: 'A simulated web on one computer' }),
        options,
      );
      note(
        `\n${plain(`The demo's data is separate from yours. See its cards with: canvass cards --data-dir "${folder.root}"`)}`,
      );
    } finally {
      await demo.close();
    }
  });
}
