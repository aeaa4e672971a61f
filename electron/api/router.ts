import type { AnyContractProcedure } from '@orpc/contract';
import { implement, type Router } from '@orpc/server';
import { RequestHeadersPlugin } from '@orpc/server/plugins';
import { WORKSPACE_HEADER } from '../../shared/api/console';
import { contract } from '../../shared/api/contract';
import { mapValues } from '../../shared/basics/collections';
import { asApiError } from './errors';
import { HANDLERS, type Handler } from './handlers';
import type { Host } from './host';

interface CallContext {
  host: Host;
  reqHeaders?: Headers;
}

/** Gives each call the workspace that it names. */
const api = implement<Record<string, Record<string, AnyContractProcedure>>>(contract)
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

export const router = mapValues(HANDLERS, (handlers: Record<string, Handler<never, unknown>>, group) =>
  mapValues(handlers, (handle, name) =>
    api[group]?.[name]?.handler(({ context, input, signal }) =>
      handle(context.app, input as never, { ...context, signal }),
    ),
  ),
) as unknown as Router<typeof contract, CallContext>;

/** For either transport's handler. */
export const handlerOptions = { plugins: [new RequestHeadersPlugin<CallContext>()] };
