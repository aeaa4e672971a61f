import { mailtoOf, type ReplyDraft } from '../../shared/desk/cases';
import { Problem } from '../../shared/basics/errors';
import type { Electron } from './electron';

/** Windows opens no longer address, and a reply easily makes one. */
const LONGEST_WINDOWS_URL = 2_081;

/** True if the body was too long for the link, and is on the clipboard instead. */
export async function composeMail({ clipboard, shell }: Electron, reply: ReplyDraft): Promise<boolean> {
  const isTooLong = process.platform === 'win32' && mailtoOf(reply).length > LONGEST_WINDOWS_URL;
  if (isTooLong) await clipboard.writeText(reply.body);
  await shell.openExternal(mailtoOf(isTooLong ? { ...reply, body: '' } : reply)).catch(() => {
    throw new Problem('unavailable', 'No mail program could be opened. Copy the reply instead.');
  });
  return isTooLong;
}

/** Electron shows the save dialog for a download that has no path, but says nothing if the writing then fails. */
export function offerDownloads({ dialog, session }: Electron): void {
  session.defaultSession.on('will-download', (_event, item) => {
    const name = item.getFilename();
    const extension = name.slice(name.lastIndexOf('.') + 1);
    // Without a filter, Windows lets a new name lose its extension.
    item.setSaveDialogOptions({ filters: [{ name: extension.toUpperCase(), extensions: [extension] }] });
    item.once('done', (_done, state) => {
      if (state === 'interrupted')
        void dialog.showMessageBox({
          type: 'error',
          message: `${name} was not saved. The folder may be read-only, or the disk full.`,
        });
    });
  });
}
