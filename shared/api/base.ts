import { oc } from '@orpc/contract';
import { z } from 'zod';
import type { ProblemKind } from '../basics/errors';
import { MAX_LINE_LENGTH } from './console';

/** Every procedure can fail in these ways, with a message for the user. Any other error is a bug. */
export const ERRORS = {
  'bad-input': { status: 400 },
  'no-identity': { status: 412 },
  'not-found': { status: 404 },
  busy: { status: 409 },
  unavailable: { status: 503 },
} satisfies Record<ProblemKind, { status: number }>;

export const procedure = oc.errors(ERRORS);

export const id = z.int().positive();
export const line = z.string().max(MAX_LINE_LENGTH);
export const longText = z.string().max(100_000);
export const byId = z.object({ id });
