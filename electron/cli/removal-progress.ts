import { describeRemovalProgress } from '../../shared/settings/backups';
import type { App } from '../app/app';
import { note } from './terminal';

const EVERY_MS = 1_000;

/** Says on standard error how far a removal has come, once it has taken a second. */
export function withRemovalProgress<Result>({ backups }: App, work: Promise<Result>): Promise<Result> {
  let shown = '';
  const timer = setInterval(() => {
    const progress = backups.removalProgress();
    const text = progress ? describeRemovalProgress(progress) : shown;
    if (text !== shown) note((shown = text));
  }, EVERY_MS);
  return work.finally(() => clearInterval(timer));
}
