import { census } from './001-census';
import { desk } from './002-desk';
import { editions } from './003-editions';
import { visits } from './004-visits';
import { conditions } from './005-conditions';
import { unfinishedRemovals } from './006-unfinished-removals';
import { analysis } from './007-analysis';
import { team } from './008-team';
import { cards } from './009-cards';
import { ids } from './010-ids';
import { codes } from './011-codes';
import { peerReview } from './012-peer-review';
import { support } from './013-support';
import { completeRecords } from './014-complete-records';

/** A database's `user_version` is the number of these that it has had. A released one never changes. */
export const MIGRATIONS: readonly string[] = [
  census,
  desk,
  editions,
  visits,
  conditions,
  unfinishedRemovals,
  analysis,
  team,
  cards,
  ids,
  codes,
  peerReview,
  support,
  completeRecords,
];
