// package.json denies better-sqlite3 13 its needless install script. Where the lockfile records no download
// addresses, npm cannot tell versions apart and denies version 12 too. Node 20 needs that one, so it is run here.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const folder = 'node_modules/better-sqlite3-node20';

if (
  parseInt(process.versions.node) < 22 &&
  existsSync(folder) &&
  !existsSync(`${folder}/build/Release/better_sqlite3.node`)
) {
  console.error('Fetching or compiling SQLite for Node 20. Compiling takes a few minutes.');
  execSync('npm run install', {
    cwd: folder,
    stdio: 'pipe',
    maxBuffer: Infinity,
    env: { JOBS: 'max', ...process.env },
  });
}
