import { jobsOf } from '../workers/threads';
import type { ReaderJobs } from './reader-worker';

/** A search is soon followed by the next, and makes an object for every card. */
export const inReader = jobsOf<ReaderJobs>('reader', { spareMs: 15_000, youngGenerationMb: 96 });
