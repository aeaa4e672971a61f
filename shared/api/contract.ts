import * as app from './app';
import * as crawls from './crawls';
import * as desk from './desk';
import * as reports from './reports';
import * as visits from './visits';

/** The console's one door. A MessagePort carries it in Electron, and a WebSocket in a browser. */
export const contract = { ...app, ...crawls, ...desk, ...reports, ...visits };
