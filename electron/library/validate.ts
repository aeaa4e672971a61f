import { Problem } from '../../shared/basics/errors';
import { formatBytes } from '../../shared/basics/format';
import {
  MAX_CARD_FILE_BYTES,
  cardInFile,
  type ValidateOptions,
  type Validation,
} from '../../shared/cards/validation';
import { validateCard } from '../cards/validate';

/** As `canvass validate --json`, for a card's text, its bytes or its parsed value. It needs no data folder, and sends nothing. */
export function validate(card: string | Uint8Array | object, options: ValidateOptions = {}): Validation {
  if (options.as !== undefined && options.as !== '1.0' && options.as !== '0.3')
    throw new Problem('bad-input', `"as" must be '1.0' or '0.3'.`);
  const { text, wrappings } =
    card instanceof Uint8Array
      ? cardInFile(card)
      : { text: typeof card === 'string' ? card : JSON.stringify(card ?? null, null, 2), wrappings: [] };
  if (Buffer.byteLength(text) > MAX_CARD_FILE_BYTES)
    throw new Problem('bad-input', `The card is over the limit of ${formatBytes(MAX_CARD_FILE_BYTES)}.`);
  return validateCard(text, wrappings, { as: options.as });
}
