import type * as ElectronModule from 'electron';

/** The shell is handed Electron, and never imports it: under plain Node, that would start a download. */
export type Electron = typeof ElectronModule;
