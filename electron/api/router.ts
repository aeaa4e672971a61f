import { implement } from '@orpc/server';
import { RequestHeadersPlugin } from '@orpc/server/plugins';
import { contract } from '../../shared/api/contract';
import { app, settings } from './app-routes';
import type { CallContext } from './base';
import { cards } from './card-routes';
import { crawls, lists } from './crawl-routes';
import { backups } from './backup-routes';
import { cases } from './case-routes';
import { desk } from './desk-routes';
import { keys } from './key-routes';
import { optOuts } from './opt-out-routes';
import { probes } from './probe-routes';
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
