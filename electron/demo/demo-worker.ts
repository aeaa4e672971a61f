import { serve } from '../workers/threads';
import { demoSites } from './demo-web';
import { startSimulatedWeb } from './simulated-web';
import type { Page } from './site';

const published = new Map<string, Page>();
let sites = demoSites(0, published);

const functions = {
  start: async () => (await startSimulatedWeb((host) => sites(host))).address,
  setEra: (era: number) => void (sites = demoSites(era, published)),
  publish: (url: string, page: Page) => void published.set(url, page),
};

export type DemoFunctions = typeof functions;
serve(functions);
