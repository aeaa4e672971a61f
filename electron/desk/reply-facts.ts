import type { Case } from '../../shared/desk/cases';
import {
  totalErased,
  hasErased,
  holdsAny,
  type Holdings,
  type RemovalStanding,
} from '../../shared/desk/desk';
import { describeCover, isNetworkName } from '../../shared/desk/opt-outs';
import type { Identities } from '../identity/identities';
import type { OptOuts } from './opt-outs';
import type { Records } from './records';
import type { Team } from './team';

/** `team`: every active machine has confirmed it. `some`: others have yet to. `unknown`: there may be machines that have not been heard from. */
type Scope = 'team' | 'some' | 'unknown';

/** One or more removals of a name, as one action. */
export interface RemovalFact extends Pick<RemovalStanding, 'name' | 'on' | 'erased'> {
  /** Whether it was made for this case, and so after the request. */
  isForThisCase: boolean;
  scope: Scope;
  /** It was repeated after it had been confirmed, and the repeat has not. */
  hasOpenRepeat: boolean;
  /** Whether backups or the log on this machine may still hold what it took. */
  isUnfinished: boolean;
  /** Whether any machine has stored something of the site since, or may have. */
  mayHoldMore: boolean;
}

/** How things stand now for one domain or network of a case. */
export interface NameFacts {
  name: string;
  optOut: { coverage: string; scope: Scope } | null;
  /** These two are of this machine alone. */
  held: Holdings;
  isListed: boolean;
  removal: RemovalFact | null;
}

export interface ReplySources {
  optOuts: OptOuts;
  records: Records;
  team: Team;
  identities: Identities;
}

/** For the case's domains, and then for the names below them that were removed for it. */
export async function nameFactsOf(
  { domains, history }: Case,
  { optOuts, records, team }: ReplySources,
): Promise<NameFacts[]> {
  const removedNames = history.flatMap(({ action, name }) => (action === 'removed' && name ? name : []));
  const ownRemovals = new Set(history.map(({ removal }) => removal));
  const names = [...new Set([...domains, ...removedNames])];
  const ranksOf = await records.ranks(names);
  const [areAllKnown, hasColleagues] = [team.areAllKnown(), team.active().length > 0];
  const scopeOf = (awaited: number): Scope => (awaited > 0 ? 'some' : areAllKnown ? 'team' : 'unknown');

  function removalOf(held: Holdings, isOptedOutEverywhere: boolean): RemovalFact | null {
    const { name, isRemovalUnfinished: isUnfinished } = held;
    const all = isNetworkName(name) ? [] : team.removalsOf(name);
    const own = all.filter(({ uid }) => ownRemovals.has(uid));
    const removals = own.length > 0 ? own : all;
    // A repeat that has found nothing must not make a confirmed removal look unconfirmed.
    const lastTold = removals.findLastIndex(
      ({ awaits, erased }, index) => index === 0 || awaits.length === 0 || hasErased(erased),
    );
    const told = removals.slice(0, lastTold + 1);
    const last = told.at(-1);
    if (!last) return null;
    return {
      name: last.name,
      on: (told.findLast(({ erased }) => hasErased(erased)) ?? last).on,
      erased: totalErased(told.map(({ erased }) => erased)),
      isForThisCase: own.length > 0,
      scope: scopeOf(last.awaits.length),
      hasOpenRepeat: told.length < removals.length,
      isUnfinished,
      // Without an opt-out, a colleague may have fetched it again since its last file.
      mayHoldMore: holdsAny(held) || (hasColleagues && (last.mayHoldMore || !isOptedOutEverywhere)),
    };
  }

  return names.map((name) => {
    const [entry, held] = [optOuts.covering(name), records.holdings(name)];
    const optOut = entry && { coverage: describeCover(entry), scope: scopeOf(team.lacking(entry)) };
    return {
      name,
      optOut,
      held,
      isListed: ranksOf(name).length > 0,
      removal: removalOf(held, optOut?.scope === 'team'),
    };
  });
}
