import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { FolderContents } from '../../shared/api/console';
import { badInput } from '../../shared/basics/errors';
import { DATABASE_NAME, refuseIfMoved } from '../store/data-folder';
import type { App } from './app';

/** Whether a folder that the user chose holds Canvass data already. */
export function holdsData(from: App, path: string): boolean {
  if (!isAbsolute(path)) throw badInput('Give the full path of the folder.');
  const way = relative(from.folder.root, path);
  if (!way.startsWith('..') && !isAbsolute(way))
    throw badInput('Choose a folder outside the current data folder.');
  if (statSync(path, { throwIfNoEntry: false })?.isFile())
    throw badInput(`${path} is a file, but a folder is needed.`);
  refuseIfMoved(path);
  return existsSync(join(path, DATABASE_NAME));
}

/**
 * Gives another data folder what it needs to keep our promises to sites. It can be repeated if it is cut off. A folder
 * that has an identity keeps it.
 */
export async function bringAlong(contents: FolderContents, from: App, to: App): Promise<void> {
  if (contents !== 'essentials') return;
  const { team, files, signatureChecks } = from.desk;
  const takesIdentity = !to.settings.identities.get();
  // What stays behind, cards or keys or a record of requests, makes that folder a machine of the team.
  const leavesKeys = !takesIdentity && signatureChecks.ownSide().keys.length > 0;
  const staysInTeam = (from.crawls.all().length > 0 || leavesKeys) && !from.folder.readOnlyCopy;
  await to.desk.files.adopt(staysInTeam ? files.content() : team.shared());
  if (takesIdentity) to.settings.adopt(from.settings);
}
