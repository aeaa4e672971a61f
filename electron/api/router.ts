import { implement } from '@orpc/server';
import { RequestHeadersPlugin } from '@orpc/server/plugins';
import { contract } from '../../shared/api/contract';
import * as app from './app-routes';
import type { CallContext } from './base';
import * as crawls from './crawl-routes';
import * as desk from './desk-routes';
import * as reports from './report-routes';
import * as visits from './visit-routes';

export const router = implement(contract)
  .$context<CallContext>()
  .router({ ...app, ...crawls, ...desk, ...reports, ...visits });

/** For either transport's handler. */
export const handlerOptions = { plugins: [new RequestHeadersPlugin<CallContext>()] };
