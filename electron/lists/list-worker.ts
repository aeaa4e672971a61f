import { serveWorker } from '../threads';
import { prepareList } from './prepare-list';

void serveWorker(prepareList);
