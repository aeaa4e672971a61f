import { parentPort, workerData } from 'node:worker_threads';
import { demoSites } from './demo-web';
import { startSimulatedWeb } from './simulated-web';

let sites = demoSites(workerData as number);
parentPort?.on('message', (era: number) => (sites = demoSites(era)));
void startSimulatedWeb((host) => sites(host)).then((web) => parentPort?.postMessage(web.address));
