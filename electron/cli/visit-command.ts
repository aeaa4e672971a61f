import type { App } from '../app/app';
import { describeLog } from './audit-log-view';
import { addCommand, type CliCommand } from './options';
import { onStopSignal } from './stop-signals';
import { note, plain, plainLines, print, printJson } from './terminal';
import { savePage, visitOptionsOf, withVisitOptions, type VisitFlags } from './visit-options';

export function addVisitCommand(program: CliCommand): void {
  const description = 'open pages in a real browser that identifies itself and obeys the rules of each site';
  withVisitOptions(addCommand(program, 'visit <urls...>', description)).appAction(runVisit);
}

async function runVisit({ visits }: App, urls: string[], options: VisitFlags): Promise<void> {
  const { out } = options;
  const stopped = new Promise<void>((resolve) => onStopSignal(resolve));
  const { id, pages, done } = await visits.start({ urls, ...visitOptionsOf(options) });
  void stopped.then(() => visits.stop(id));
  const log = await done;
  const files = out ? pages.flatMap((page, index) => savePage(out, page, index)) : [];
  const origins = visits.live(id)?.budgets ?? [];
  for (const { url, withheld } of pages) if (withheld) note(plain(`${url}: ${withheld}`));
  if (options.json)
    return printJson({
      id,
      state: log.state,
      reason: log.reason,
      audit: log.chain.map(({ entry }) => entry),
      origins,
      files,
      pages: pages.map(({ url, addresses, withheld }) => ({ url, addresses, withheld })),
    });
  const offers = origins.flatMap(({ origin, feedback, authEndpoint }) => [
    feedback && `${origin} takes feedback at ${feedback}`,
    authEndpoint && `${origin} authorises agents at ${authEndpoint}`,
  ]);
  const contacts = pages.map(
    ({ url, addresses }) => addresses.length > 0 && `${url} links to ${addresses.join(', ')}`,
  );
  // What may not be saved can still be read.
  for (const { url, text, isOnlyShown } of pages) if (isOnlyShown) print(plainLines(`${url}\n\n${text}\n`));
  print(
    [
      describeLog(log),
      ...[...contacts, ...offers, ...files].flatMap((line) => (line ? plain(line) : [])),
    ].join('\n'),
  );
}
