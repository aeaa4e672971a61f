import { page } from '../../electron/demo/site';
import { startCli } from './cli';
import { until } from './world';

export const POLICY = ['/robots.txt', '/.well-known/agents.txt'];
export const htmlPage = (body, headers = {}) =>
  page('text/html', `<!doctype html><title>t</title>${body}`, headers);
export const script = (code) => page('text/javascript', code);
export const picture = (colour, headers = {}) =>
  page(
    'image/svg+xml',
    `<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><rect width="99" height="99" fill="${colour}"/></svg>`,
    headers,
  );

export async function visit(world, urls, options = {}) {
  const { done, pages } = await world.app.visits.start({ urls, scopes: [], templates: [], ...options });
  const log = await done;
  return { ...log, pages, audit: log.chain.map(({ entry }) => entry) };
}

/** Starts `canvass browser`, and waits for its address. */
export async function startBrowser(onDone, world, ...flags) {
  const run = startCli(world.dataDir, ['browser', '--json', ...flags]);
  onDone(() => (run.child.kill('SIGTERM'), run.done));
  await until(() => run.output.stdout.includes('\n') || run.child.exitCode !== null);
  return { ...run, ...JSON.parse(run.output.stdout) };
}

/** Between arrivals, where a busy machine can shift one a little. */
export const gaps = (requests) => requests.slice(1).map(({ at }, index) => at - requests[index].at);
