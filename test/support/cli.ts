import { spawn } from 'node:child_process';
import { resolve } from 'node:path';

/** Starts the built command line. `done` resolves when it has ended. */
export function startCli(dataDir, args, { wrapper = [], limitMs = 110_000 } = {}) {
  const [program, ...rest] = [...wrapper, process.execPath, resolve('dist/cli.js'), ...args];
  const child = spawn(program, rest, {
    env: { ...process.env, CANVASS_DATA_DIR: dataDir },
    timeout: limitMs,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const done = new Promise<{ code: number; stdout: string; stderr: string }>((end) =>
    child.on('close', (code) => end({ code, ...output })),
  );
  return { child, output, done };
}

export const runCli = (dataDir, ...args) => startCli(dataDir, args).done;

export async function cliJson(dataDir, ...args) {
  const { code, stdout, stderr } = await runCli(dataDir, ...args, '--json');
  if (code !== 0) throw new Error(`canvass ${args.join(' ')} exited with ${code}: ${stderr}`);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
