import { serve } from '../workers/threads';
import { prepareList } from './prepare-list';

const jobs = { prepareList };

export type ListJobs = typeof jobs;
serve(jobs);
