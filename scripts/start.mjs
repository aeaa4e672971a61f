// Opens the desktop app. Where that cannot be done, it says why and serves the same console to a browser.
import { spawnSync } from 'node:child_process';

const DOWNLOAD_PATIENCE_MS = 180_000;

function openDesktop() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    return 'There is no display';
  // Asking the package for its binary downloads it on first use.
  const found = spawnSync(process.execPath, ['-p', 'require("electron")'], {
    encoding: 'utf8',
    timeout: DOWNLOAD_PATIENCE_MS,
  });
  if (found.status !== 0) return "Electron's binary is missing and could not be downloaded";
  const { status, signal, error } = spawnSync(found.stdout.trim().split('\n').at(-1), ['.'], {
    stdio: 'inherit',
  });
  if (status === 0 || signal === 'SIGINT' || signal === 'SIGTERM') return null;
  return `The desktop app did not run (${error?.message ?? signal ?? `exit code ${status}`})`;
}

const obstacle = openDesktop();
if (obstacle) {
  console.error(`${obstacle}, so the console is served to a browser instead.`);
  process.argv.splice(2, 0, 'serve');
  await import('../dist/cli.js');
}
