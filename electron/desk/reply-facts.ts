import type { ActivityAnswer } from '../../shared/desk/activity';
import type { Case } from '../../shared/desk/cases';
import {
  totalErased,
  hasErased,
  holdsAny,
  type Erased,
  type Holdings,
  type Lookup,
} from '../../shared/desk/desk';
import { describeCover, isNetworkName } from '../../shared/desk/opt-outs';
import type { Identity } from '../../shared/settings/settings';
import type { Identities } from '../identity/identities';
import type { OptOuts } from './opt-outs';
import type { Records } from './records';
import type { Team } from './team';

/** `team`: every active machine has confirmed it. `some`: others have yet to. `unknown`: there may be machines that have not been heard from. */
type Scope = 'team' | 'some' | 'unknown';

/** One or more removals of a name, as one action. */
export interface RemovalFact {
  name: string;
  on: string;
  erased: Erased | null;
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

export interface ReplyFacts {
  names: NameFacts[];
  /** Names below the case's domains that were removed for it. */
  alsoRemoved: NameFacts[];
  /** Whether this machine is, as far as it knows, the only one. */
  isAlone: boolean;
  identity: Identity | null;
  /** For the time that was last checked. */
  activity: ActivityAnswer | null;
  /** Where this machine holds the sender's address, if they ask what is held about them. */
  mentions: Lookup['mentions'];
}

export interface ReplySources {
  optOuts: OptOuts;
  records: Records;
  team: Team;
  identities: Identities;
}

export async function replyFactsOf(
  { domains, history, kind, sender }: Case,
  { optOuts, records, team, identities }: ReplySources,
): Promise<ReplyFacts> {
  const removedNames = history.flatMap(({ action, name }) => (action === 'removed' && name ? name : []));
  const ownRemovals = new Set(history.map(({ removal }) => removal));
  const names = [...new Set([...domains, ...removedNames])];
  const ranksOf = await records.ranks(names);
  const reach = team.reach();
  const scopeOf = (awaited: number): Scope => (awaited > 0 ? 'some' : reach.areAllKnown ? 'team' : 'unknown');
  const { question } = history.findLast(({ action }) => action === 'signature-checked') ?? {};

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
      mayHoldMore: holdsAny(held) || (reach.machines > 1 && (last.mayHoldMore || !isOptedOutEverywhere)),
    };
  }

  const facts = names.map((name): NameFacts => {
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
  return {
    names: facts.slice(0, domains.length),
    alsoRemoved: facts.slice(domains.length),
    isAlone: reach.machines === 1 && reach.areAllKnown,
    identity: identities.get(),
    activity: question ? team.whatWasRunning(question) : null,
    mentions: kind === 'access' && sender ? records.mentionsOf(sender.toLowerCase()) : null,
  };
}
