import type { ProbeResult } from '../../shared/probes/trace';
import { WRITING } from '../health/tuning';
import type { DataFolder } from '../store/data-folder';
import { startThread, type Remote, type Thread } from '../workers/threads';
import type { CrawlerStatus, RunEnd } from './crawler';
import type { CrawlPlan, EngineCallbacks, EngineFunctions, ProbePlan } from './engine-worker';

/** The engine's thread, from outside. Crawls and probes share it, and so its slots and its pacing. */
export class Engine {
  /** Of the crawl that is running, a quarter of a second ago at most. */
  status: CrawlerStatus | null = null;
  private thread: Thread<EngineFunctions> | null = null;
  private readonly probeListeners = new Map<number, (result: ProbeResult) => void>();
  private probeJobs = 0;

  constructor(private readonly folder: DataFolder) {}

  crawl(plan: CrawlPlan): Promise<RunEnd> {
    return this.started()
      .crawl(this.folder, plan)
      .finally(() => (this.status = null));
  }

  /** `suspend` also says that the machine is about to sleep. */
  tell(order: 'pause' | 'suspend'): void {
    void this.started()[order].asEvent();
  }

  async probe(plan: ProbePlan, onResult: (result: ProbeResult) => void): Promise<void> {
    const job = ++this.probeJobs;
    this.probeListeners.set(job, onResult);
    await this.started()
      .probe(this.folder, job, plan)
      .finally(() => this.probeListeners.delete(job));
  }

  async close(): Promise<void> {
    await this.thread?.stop();
  }

  private started(): Remote<EngineFunctions> {
    if (this.thread && !this.thread.call.$closed) return this.thread.call;
    const callbacks: EngineCallbacks = {
      onStatus: (status) => (this.status = status),
      onProbe: (job, result) => this.probeListeners.get(job)?.(result),
    };
    this.thread = startThread('engine', { callbacks, youngGenerationMb: WRITING.youngGenerationMb.engine });
    return this.thread.call;
  }
}
