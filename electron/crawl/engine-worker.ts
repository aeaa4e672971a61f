// The thread that times the sites. It writes nothing, waits for no lock, and starts no process.
import { MAX_CLAIMED } from '../../shared/census/method';
import type { ProbeResult } from '../../shared/probes/trace';
import type { NetworkSettings } from '../../shared/settings/settings';
import { systemClock as clock } from '../base/clock';
import { cpuLoadMeter } from '../base/cpu-load';
import { LoadMeter } from '../fetch/load-meter';
import { createRateLimits } from '../fetch/site-sender';
import { Slots } from '../fetch/slots';
import { HealthMonitor } from '../health/monitor';
import { WRITING } from '../health/tuning';
import { botOf, type Credentials } from '../identity/bot';
import { openTransport } from '../net/transport';
import type { CrawlPosition } from '../store/crawl-store';
import type { DataFolder } from '../store/data-folder';
import { OptOutList } from '../store/opt-out-list';
import { OptOutStore } from '../store/opt-out-store';
import { openSqlite } from '../store/sqlite';
import { serve, startThread } from '../workers/threads';
import { Crawler, type CrawlerParts, type CrawlerStatus, type RunEnd } from './crawler';
import type { WriterFunctions } from './writer-worker';
import { probeNames } from './prober';
import { TargetQueue } from './target-queue';

interface Plan {
  settings: NetworkSettings;
  credentials: Credentials | null;
}

export interface CrawlPlan
  extends
    Plan,
    Pick<CrawlerParts, 'policyHost' | 'failuresConfirmed' | 'isUnattended' | 'remaining' | 'keyDirectory'> {
  id: number;
  selectedSha256: string;
  position: CrawlPosition;
}

export interface ProbePlan extends Plan {
  names: string[];
  isWatched: boolean;
}

export interface EngineCallbacks {
  onStatus: (status: CrawlerStatus) => void;
  onProbe: (job: number, result: ProbeResult) => void;
}

const limits = createRateLimits(clock);
let optOuts: OptOutList | undefined;
let crawler: Crawler | undefined;

function currentOptOuts({ database }: DataFolder): OptOutList {
  optOuts ??= new OptOutList(new OptOutStore(openSqlite(database, { readonly: true })));
  optOuts.refresh();
  return optOuts;
}

async function crawl(folder: DataFolder, plan: CrawlPlan): Promise<RunEnd> {
  const optOutFor = currentOptOuts(folder).entryFor;
  const transport = openTransport(plan.settings, optOutFor, clock);
  const writer = startThread<WriterFunctions>('writer', {
    youngGenerationMb: WRITING.youngGenerationMb.writer,
  });
  limits.addresses.forgetLoad();
  const targets = new TargetQueue(folder.lists, plan.selectedSha256, plan.position);
  try {
    // Nothing is awaited before this, so that a pause which follows at once finds it.
    const own = (crawler = new Crawler({
      ...plan,
      targets,
      write: writer.call.write,
      transport,
      originIntervalMs: plan.settings.originIntervalMs,
      cpuLoad: cpuLoadMeter(),
      clock,
      limits,
      bot: botOf(plan.credentials),
      optOutFor,
      onStatus: (status) => void host.onStatus.asEvent(status),
    }));
    return await own.run(Promise.all([writer.call.open(folder.database, plan.id), targets.take(0)]));
  } finally {
    crawler = undefined;
    transport.close();
    await Promise.allSettled([targets.close(), writer.call.close()]);
    await writer.stop();
  }
}

async function probe(
  folder: DataFolder,
  job: number,
  { names, settings, credentials, isWatched }: ProbePlan,
): Promise<void> {
  const optOutFor = currentOptOuts(folder).entryFor;
  const transport = openTransport(settings, optOutFor, clock);
  const health = new HealthMonitor(transport, null, 'never');
  const onResult = (result: ProbeResult): void => void host.onProbe.asEvent(job, result);
  await probeNames(names, {
    fetching: {
      transport,
      health,
      limits,
      openSites: new Slots(MAX_CLAIMED),
      load: new LoadMeter(),
      originIntervalMs: settings.originIntervalMs,
    },
    bot: botOf(credentials),
    optOutFor,
    isSigned: credentials !== null,
    isWatched,
    onResult,
  }).finally(() => {
    health.close();
    transport.close();
  });
}

const functions = { crawl, probe, pause: () => crawler?.pause(), suspend: () => crawler?.suspend() };

export type EngineFunctions = typeof functions;
const host = serve<EngineCallbacks>(functions);
