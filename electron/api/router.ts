import { implement } from '@orpc/server';
import { RequestHeadersPlugin } from '@orpc/server/plugins';
import { contract } from '../../shared/api/contract';
import { app, backups, keys, settings } from './app-routes';
import type { CallContext } from './base';
import { cards, crawls, lists, probes } from './crawl-routes';
import { cases, desk, optOuts } from './desk-routes';
import { reports, validator } from './report-routes';
import { visits } from './visit-routes';

export const router = implement(contract).$context<CallContext>().router({
  app,
  settings,
  lists,
  crawls,
  cards,
  probes,
  optOuts,
  desk,
  cases,
  keys,
  backups,
  reports,
  validator,
  visits,
});

/** For either transport's handler. */
export const handlerOptions = { plugins: [new RequestHeadersPlugin<CallContext>()] };
