import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { unavailable } from '../../../shared/basics/errors';

const COMMANDS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'microsoft-edge',
  'microsoft-edge-stable',
  'chrome.exe',
  'msedge.exe',
];
const MAC_APPS = ['Google Chrome', 'Microsoft Edge', 'Chromium'];
const WINDOWS_PROGRAMS = [
  'Google/Chrome/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
  'Chromium/Application/chrome.exe',
];

function usualPlaces(env: NodeJS.ProcessEnv): string[] {
  const onPath = COMMANDS.flatMap((command) =>
    (env.PATH ?? '')
      .split(delimiter)
      .filter(Boolean)
      .map((folder) => join(folder, command)),
  );
  const mac = ['/Applications', join(homedir(), 'Applications')].flatMap((folder) =>
    MAC_APPS.map((app) => join(folder, `${app}.app`, 'Contents', 'MacOS', app)),
  );
  const windows = [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].flatMap((folder) =>
    folder ? WINDOWS_PROGRAMS.map((program) => join(folder, program)) : [],
  );
  return [...onPath, ...mac, ...windows];
}

/** The installed Chrome, Edge or Chromium. A `chosen` path, or $CANVASS_BROWSER, outranks the search. */
export function findBrowser(chosen?: string | null, env: NodeJS.ProcessEnv = process.env): string {
  const named = chosen || env.CANVASS_BROWSER;
  const found = (named ? [named] : usualPlaces(env)).find(
    (path) => existsSync(path) && statSync(path).isFile(),
  );
  if (found) return found;
  throw unavailable(
    `${named ? `There is no browser at ${named}.` : 'No Chrome, Edge or Chromium was found.'} Install one (on Debian: sudo apt install chromium), or name its program in Settings or in CANVASS_BROWSER.`,
  );
}

const LONGEST_SCRIPT_BYTES = 64 * 1024;

/** Where both Canvass and the browser can see a profile. A snap has its own /tmp, and Ubuntu's chromium-browser is a script that starts one. */
export function folderSharedWith(program: string): string {
  const script = statSync(program).size < LONGEST_SCRIPT_BYTES ? readFileSync(program, 'latin1') : '';
  const snap = /(?:^|[\s"'])(?:\/var\/lib\/snapd)?\/snap\/bin\/([a-z\d-]+)/.exec(`${program} ${script}`)?.[1];
  return snap ? join(homedir(), 'snap', snap, 'common') : tmpdir();
}
