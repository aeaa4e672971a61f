import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../../shared/basics/errors';
import { deletePath } from '../../base/delete-path';
import type { BrowserProxy } from './browser-proxy';

const PROFILE_NAME = /^canvass-browser-(\d+)-\w{6}$/;
const BLOCK_ALL_DOWNLOADS = 3;

/** Every user can read a command line, so the proxy's secret name goes into the private profile. */
export function makeProfile(proxy: BrowserProxy | undefined): string {
  deleteOrphans();
  const profile = mkdtempSync(join(tmpdir(), `canvass-browser-${process.pid}-`));
  const { proxyServer, proxyBypassList } = proxy?.forContext ?? {};
  const preferences = {
    proxy: proxy && { mode: 'fixed_servers', server: proxyServer, bypass_list: proxyBypassList },
    // The browser's viewer would pass for a page with no text.
    plugins: { always_open_pdf_externally: true },
    // All are refused, unless a client names a folder. Were one to get through, it would go with the profile.
    download_restrictions: BLOCK_ALL_DOWNLOADS,
    download: { default_directory: join(profile, 'downloads') },
  };
  mkdirSync(join(profile, 'Default'));
  writeFileSync(join(profile, 'Default', 'Preferences'), JSON.stringify(preferences));
  return profile;
}

export function deleteProfile(profile: string): void {
  try {
    deletePath(profile);
  } catch {
    // It is another user's, or Windows still holds a file. A later visit tries again.
  }
}

/** A process that was killed leaves its profile, with any cookies. */
function deleteOrphans(): void {
  for (const name of readdirSync(tmpdir())) {
    const owner = PROFILE_NAME.exec(name)?.[1];
    if (owner && hasEnded(Number(owner))) deleteProfile(join(tmpdir(), name));
  }
}

function hasEnded(processId: number): boolean {
  try {
    return !process.kill(processId, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
