import { CARD_PATH } from '../census/method';

export interface Explanation {
  /** For a cause that the step's outcome does not name. */
  code?: string;
  /** A clause, without a capital or a full stop. */
  cause: string;
  /** All that the owner must do about it, as sentences. */
  fixes: string[];
}

export const PUBLISH = `Serve the card as JSON, with status 200, at ${CARD_PATH}.`;

export function listed(items: readonly (string | number)[]): string {
  return new Intl.ListFormat('en-GB').format(items.map(String));
}
