import { serve } from '../workers/threads';
import { prepareList } from './prepare-list';
import { findInLists } from './stored-list';

const jobs = { prepareList, findInLists };

export type ListJobs = typeof jobs;
serve(jobs);
