import { Option } from 'commander';
import { formatCount } from '../../shared/basics/format';
import { describeUnfinished } from '../../shared/crawls/crawls';
import { cardAsFlatJson, cardAsJson } from '../cards/card-export';
import type { App } from '../app/app';
import { printData } from './files';
import { addCommand, recordId, type CliCommand, type CommonOptions } from './options';
import { clipped, table } from './table';
import { plain, print, printJson, printJsonText, warn } from './terminal';

interface CardsOptions extends CommonOptions {
  search?: string;
  csv?: boolean;
  full?: boolean;
  flat?: boolean;
}

export function addCardsCommand(program: CliCommand): void {
  addCommand(program, 'cards', 'list the cards that a crawl found')
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .option(
      '--search <words>',
      'only cards whose domain, name, description or skills have these words or "quoted phrases"',
    )
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .addOption(new Option('--full', 'print JSON, with each card itself under "card"').implies({ json: true }))
    .addOption(
      new Option(
        '--flat',
        'as --full, with "card" and "capabilities" as text, for tools that need one type per column',
      ).implies({ json: true, full: true }),
    )
    .appAction(listCards);
}

async function listCards(
  { crawls, cards }: App,
  id: number | undefined,
  { search, csv, json, full, flat }: CardsOptions,
): Promise<void> {
  const crawl = crawls.get(id);
  warn([describeUnfinished(crawl)]);
  if (csv) return printData(await cards.export({ crawlId: crawl.id, search }, 'csv'));
  const found = await cards.all(crawl.id, search);
  if (json)
    return found.forEach(({ card, body }) =>
      full ? printJsonText((flat ? cardAsFlatJson : cardAsJson)(card, body())) : printJson(card),
    );
  if (found.length === 0)
    return print(search ? `No card of crawl ${crawl.id} matches.` : `Crawl ${crawl.id} has no cards.`);
  const text = (value: string | null, width: number): string => clipped(plain(value ?? ''), width);
  const rows = found.map(({ card }) => [
    formatCount(card.rank),
    card.domain,
    card.shape.replace('card-', ''),
    text(card.name, 36),
    String(card.skills),
    text(card.bindings.join(' '), 20),
    text(card.provider, 28),
  ]);
  print(
    table(
      [
        crawl.list.isRanked === false ? 'Row' : 'Rank',
        'Domain',
        'Shape',
        'Name',
        'Skills',
        'Bindings',
        'Provider',
      ],
      rows,
    ),
  );
}
