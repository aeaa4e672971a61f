// npm run bench -- [--domains N] [--fast] [--no-baseline] [--start-up]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { table } from '../../electron/cli/terminal';
import { startSimulatedWeb } from '../../electron/demo/simulated-web';
import { openApp } from '../../electron/app/app';
import { formatBytes, formatCount, formatDuration } from '../../shared/basics/format';
import { IDENTITY, OPERATOR, byOutcome } from '../support/world';
import { benchWeb, hostOf } from './bench-web';

const { values } = parseArgs({
  options: {
    domains: { type: 'string', default: '5000' },
    // No latency, no hangs and no pacing: it measures CPU and memory.
    fast: { type: 'boolean' },
    'no-baseline': { type: 'boolean' },
    // Pauses at the first request, to time a start and a resume.
    'start-up': { type: 'boolean' },
  },
});
const count = Number(values.domains);
const { siteAt, outcomes, limitSeconds } = benchWeb(count, values.fast);
let onRequest = () => {};
// The check of the operator's key directory comes before the crawl.
const web = await startSimulatedWeb(siteAt, {
  onRequest: ({ headers }) => headers.host !== OPERATOR && onRequest(),
});

const scratch = mkdtempSync(join(tmpdir(), 'canvass-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const [list, caFile, usageFile, dataDir] = ['list.csv', 'authority.pem', 'usage.json', 'data'].map((name) =>
  join(scratch, name),
);
writeFileSync(list, Array.from({ length: count }, (_, index) => `${index + 1},${hostOf(index)}\n`).join(''));
const { authority, ...address } = web.address;
writeFileSync(caFile, authority);
const settings = { ...address, caFile, originIntervalMs: values.fast ? 0 : 1_000 };
const app = openApp({ dataDir });
app.settings.identities.set(IDENTITY);
app.settings.setNetwork(settings);
await app.close();

async function measure(label, args) {
  const started = performance.now();
  const env = { ...process.env, USAGE_FILE: usageFile, CANVASS_DATA_DIR: dataDir };
  const child = spawn(
    process.execPath,
    ['--import', pathToFileURL(resolve('test/bench/report-usage.js')).href, ...args],
    { env, stdio: ['ignore', 'pipe', 'inherit'] },
  );
  let firstRequestMs;
  onRequest = () => {
    if (firstRequestMs === undefined && values['start-up']) child.kill('SIGINT');
    firstRequestMs ??= performance.now() - started;
  };
  const [stdout] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const seconds = (performance.now() - started) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usageFile, 'utf8'));
  const got = byOutcome(JSON.parse(stdout));
  const wrong = Object.entries(outcomes).reduce(
    (total, [outcome, wanted]) => total + Math.max(0, wanted - (got[outcome] ?? 0)),
    0,
  );
  const whole = (cell) => (values['start-up'] ? '–' : cell);
  if (label === 'Canvass' && wrong > 0 && !values['start-up']) process.exitCode = 1;
  return [
    label,
    whole(formatDuration(seconds)),
    whole(values.fast ? '–' : (limitSeconds / seconds).toFixed(2)),
    whole(`${((userCPUTime + systemCPUTime) / 1000 / count).toFixed(2)} ms`),
    formatBytes(maxRSS * 1024),
    `${(firstRequestMs / 1000).toFixed(1)} s`,
    whole(formatCount(wrong)),
  ];
}

const rows = [await measure('Canvass', ['dist/cli.js', 'crawl', list, '--json'])];
if (values['start-up']) rows.push(await measure('Canvass, resumed', ['dist/cli.js', 'resume', '--json']));
else if (!values['no-baseline'])
  rows.push(
    await measure('fetch, 60 workers', [
      'scripts/run-ts.mjs',
      'test/bench/fetch-baseline.ts',
      list,
      JSON.stringify(settings),
    ]),
  );

console.log(
  `\n${formatCount(count)} domains, Node ${process.versions.node}; the database came to ${formatBytes(statSync(join(dataDir, 'canvass.db')).size)}\n`,
);
console.log(
  table(
    ['Crawler', 'Time', 'Share of limit', 'CPU a domain', 'Peak memory', 'First request', 'Wrong outcomes'],
    rows,
  ),
);
web.close();
