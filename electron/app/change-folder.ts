import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { FolderContents } from '../../shared/api/console';
import { Problem } from '../../shared/basics/errors';
import { DATABASE_NAME, followMoves } from '../store/data-folder';
import type { App } from './app';

/** Whether a folder that the user chose holds Canvass data already. */
export function holdsData(from: App, path: string): boolean {
  if (!isAbsolute(path)) throw new Problem('bad-input', 'Give the full path of the folder.');
  const way = relative(from.folder.root, path);
  if (!way.startsWith('..') && !isAbsolute(way))
    throw new Problem('bad-input', 'Choose a folder outside the current data folder.');
  if (statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new Problem('bad-input', `${path} is a file, but a folder is needed.`);
  const root = followMoves(path);
  return root !== from.folder.root && existsSync(join(root, DATABASE_NAME));
}

/**
 * Gives another data folder what it needs to keep our promises to sites. It can be repeated if it is cut off. A folder
 * that has an identity keeps it.
 */
export async function bringAlong(contents: FolderContents, from: App, to: App): Promise<void> {
  if (contents !== 'essentials') return;
  // Crawls stay behind, so replies must wait for that folder as for any other machine that holds cards.
  const staysInTeam = from.crawls.all().length > 0 && !from.folder.standIn;
  const { team } = from.desk;
  await to.desk.files.adopt(staysInTeam ? team.export({ keys: [], origins: [] }) : team.shared());
  if (!to.settings.identities.get()) to.settings.adopt(from.settings);
}
