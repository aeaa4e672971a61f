import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';

/** Whether this machine can run the shell commands in network and mount namespaces of their own. */
export const canIsolate = (setUp) => spawnSync('unshare', ['-rnm', 'sh', '-c', setUp]).status === 0;

/** Runs a script in such namespaces, and gives the JSON that it prints. */
export async function runIsolated(setUp, script) {
  const command = `${setUp} && "$0" scripts/run-ts.mjs "$1"`;
  const { stdout } = await promisify(execFile)('unshare', [
    '-rnm',
    'sh',
    '-c',
    command,
    process.execPath,
    script,
  ]);
  return JSON.parse(stdout);
}
