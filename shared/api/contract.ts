import { app, settings } from './app';
import { cards, crawls, lists } from './crawls';
import { backups } from './backups';
import { cases } from './cases';
import { desk } from './desk';
import { keys } from './keys';
import { optOuts } from './opt-outs';
import { probes } from './probes';
import { reports, validator } from './reports';
import { visits } from './visits';

/** The console's one door. A MessagePort carries it in Electron, and a WebSocket in a browser. */
export const contract = {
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
};
export type Contract = typeof contract;
