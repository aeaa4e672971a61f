import { describeAwaited, type Erased, type Receipt } from './desk';
import { formatTime, plural } from '../basics/format';
import { describeCover } from './opt-outs';

export function describeRemoved({ cards, probes, auditEntries }: Erased): string {
  return `${plural(cards, 'stored card')}, ${plural(probes, 'saved probe')} and ${plural(auditEntries, 'audit entry', 'audit entries')}`;
}

export function receiptLines({ name, at, removed, optOut, remains, problems, awaits }: Receipt): string[] {
  return [
    `Removal of ${name}, ${formatTime(at)}`,
    `Removed: ${describeRemoved(removed)}.`,
    problems.length > 0
      ? 'The removal is NOT complete:'
      : `Cleared from: every crawl, the database files and ${plural(removed.backups, 'backup')} in the data folder.`,
    ...problems.map((problem) => `  - ${problem}`),
    'Totals are unchanged: each card is still counted, without its domain or any of its text.',
    optOut
      ? `Opted out: ${describeCover(optOut)}.`
      : 'Not opted out: a later crawl may store its card again.',
    ...(remains.length > 0
      ? ['The name remains in:', ...remains.map((place) => `  - ${place}`)]
      : [`The name remains nowhere${removed.backups > 0 ? ' outside the backups' : ''}.`]),
    ...(removed.backups > 0
      ? ['Each backup keeps its own cases, opt-outs, settings and domain lists, which may have the name.']
      : []),
    'Exports, and backups kept outside the data folder, were not changed.',
    ...(awaits.length > 0 ? [describeAwaited(awaits)] : []),
  ];
}
