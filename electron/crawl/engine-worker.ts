// The thread that times the sites. It writes nothing, waits for no lock, and starts no process.
import type { ProbeResult } from '../../shared/probes/trace';
import type { NetworkSettings } from '../../shared/settings/settings';
import { systemClock as clock } from '../base/clock';
import { cpuLoadMeter } from './throttle';
import type { Job } from '../census/check';
import { createRateLimits } from '../fetch/fetching';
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

/** What a crawl and a probe both work with. The caller closes its transport. */
function openJob({ database }: DataFolder, { settings, credentials }: Plan): Job {
  optOuts ??= new OptOutList(new OptOutStore(openSqlite(database, { readonly: true })));
  optOuts.refresh();
  const optOutFor = optOuts.entryFor;
  const transport = openTransport(settings, optOutFor, clock);
  const { originIntervalMs } = settings;
  return { clock, transport, limits, originIntervalMs, optOutFor, bot: botOf(credentials) };
}

async function crawl(folder: DataFolder, plan: CrawlPlan): Promise<RunEnd> {
  const job = openJob(folder, plan);
  const writer = startThread<WriterFunctions>('writer', {
    youngGenerationMb: WRITING.youngGenerationMb.writer,
  });
  limits.addresses.forgetLoad();
  const targets = new TargetQueue(folder.lists, plan.selectedSha256, plan.position);
  try {
    // Nothing is awaited before this, so that a pause which follows at once finds it.
    const own = (crawler = new Crawler({
      ...plan,
      ...job,
      targets,
      write: writer.call.write,
      cpuLoad: cpuLoadMeter(),
      onStatus: (status) => void host.onStatus.asEvent(status),
    }));
    return await own.run(Promise.all([writer.call.open(folder.database, plan.id), targets.take(0)]));
  } finally {
    crawler = undefined;
    job.transport.close();
    await Promise.allSettled([targets.close(), writer.call.close()]);
    await writer.stop();
  }
}

async function probe(folder: DataFolder, id: number, plan: ProbePlan): Promise<void> {
  const job = openJob(folder, plan);
  await probeNames(plan.names, {
    ...job,
    isSigned: plan.credentials !== null,
    isWatched: plan.isWatched,
    onResult: (result) => void host.onProbe.asEvent(id, result),
  }).finally(job.transport.close);
}

const functions = { crawl, probe, pause: () => crawler?.pause(), suspend: () => crawler?.suspend() };

export type EngineFunctions = typeof functions;
const host = serve<EngineCallbacks>(functions);
