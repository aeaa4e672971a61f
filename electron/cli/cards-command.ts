import { Option, type Command } from 'commander';
import { formatCount } from '../../shared/format';
import { cardAsJson, cardsAsCsv } from '../cards/card-export';
import type { Services } from '../services';
import { printData } from './files';
import { addCommand, recordId, withServices, type CommonOptions } from './options';
import { clipped, table } from './table';
import { plain, print, printJson, printJsonText } from './terminal';

interface CardsOptions extends CommonOptions {
  search?: string;
  csv?: boolean;
  full?: boolean;
}

export function addCardsCommand(program: Command): void {
  addCommand(program, 'cards', 'list the cards that a crawl found')
    .argument('[id]', 'the crawl (default: the latest)', recordId)
    .option('--search <words>', 'only cards whose domain, name, description or skills have these words')
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .addOption(new Option('--full', 'print JSON, with each card itself under "card"').implies({ json: true }))
    .action((id: number | undefined, options: CardsOptions) =>
      withServices(options, (services) => listCards(services, id, options)),
    );
}

function listCards(
  { crawls, cards }: Services,
  id: number | undefined,
  { search, csv, json, full }: CardsOptions,
): void {
  const crawl = crawls.get(id);
  const found = cards.find({ crawlId: crawl.id, search });
  if (csv) return printData(cardsAsCsv(found));
  if (json)
    return found.forEach(({ id: cardId, ...card }) =>
      full ? printJsonText(cardAsJson(card, cards.body(cardId))) : printJson(card),
    );
  if (found.length === 0)
    return print(search ? `No card of crawl ${crawl.id} matches.` : `Crawl ${crawl.id} has no cards.`);
  const text = (value: string | null, width: number): string => clipped(plain(value ?? ''), width);
  const rows = found.map((card) => [
    formatCount(card.rank),
    card.domain,
    card.shape.replace('card-', ''),
    text(card.name, 36),
    String(card.skills),
    text(card.bindings.join(' '), 20),
    text(card.provider, 28),
  ]);
  print(table(['Rank', 'Domain', 'Shape', 'Name', 'Skills', 'Bindings', 'Provider'], rows));
}
