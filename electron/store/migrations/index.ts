import { census } from './001-census';
import { desk } from './002-desk';
import { editions } from './003-editions';
import { visits } from './004-visits';

/** A database's `user_version` is the number of these that it has had. A released one never changes. */
export const MIGRATIONS: readonly string[] = [census, desk, editions, visits];
