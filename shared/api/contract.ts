import { app, backups, keys, settings } from './app';
import { cards, crawls, lists, probes } from './crawls';
import { cases, desk, optOuts } from './desk';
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
