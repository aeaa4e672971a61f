import { ORPCError, ValidationError, implement } from '@orpc/server';
import type { z } from 'zod';
import { ERRORS } from '../../shared/api/base';
import { contract } from '../../shared/api/contract';
import { WORKSPACE_HEADER } from '../../shared/api/console';
import { messageOf } from '../../shared/basics/errors';
import { asProblem } from '../store/sqlite';
import type { Host } from './host';
import { describeInvalidInput } from './invalid-input';

export interface CallContext {
  host: Host;
  reqHeaders?: Headers;
}

/** Expected failures cross as the contract's typed errors. The rest are logged, and cross as one kind. */
export function asApiError(error: unknown): Error {
  if (error instanceof ORPCError && error.cause instanceof ValidationError) {
    const message = describeInvalidInput(error.cause.issues[0] as z.core.$ZodIssue);
    return new ORPCError('bad-input', { ...ERRORS['bad-input'], message });
  }
  const problem = asProblem(error);
  if (problem) return new ORPCError(problem.kind, { ...ERRORS[problem.kind], message: problem.message });
  console.error(error);
  return new ORPCError('INTERNAL_SERVER_ERROR', {
    message: `Something failed inside Canvass: ${messageOf(error)}`,
  });
}

/** Gives each handler the workspace that the call names. */
export const api = implement(contract)
  .$context<CallContext>()
  .use(async ({ context, next }) => {
    try {
      const workspace = await context.host.workspace(
        context.reqHeaders?.get(WORKSPACE_HEADER) === 'demo' ? 'demo' : 'own',
      );
      return await next({ context: workspace });
    } catch (error) {
      throw asApiError(error);
    }
  });
