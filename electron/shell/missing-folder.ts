import { openApp } from '../app/app';
import { defaultDataDir, MissingFolder, setDefaultDataDir } from '../store/data-folder';
import type { Electron } from './electron';

const [RETRY, CHOOSE, QUIT] = [0, 1, 2];

function missingFolder(): MissingFolder | null {
  try {
    defaultDataDir();
    return null;
  } catch (error) {
    if (error instanceof MissingFolder) return error;
    throw error;
  }
}

/** Asks until the data folder is there. False if the user quits instead. */
export async function findDataFolder({ dialog }: Electron): Promise<boolean> {
  for (let missing; (missing = missingFolder());) {
    const { path, movedTo } = missing;
    const { response } = await dialog.showMessageBox({
      type: 'warning',
      message: 'The data folder is missing',
      detail: `${movedTo ? `The data in ${path} was moved to ${movedTo}. Choose that folder.` : `Canvass keeps its data in ${path}. Connect that drive, and try again.`} A new folder would have none of your opt-outs, removals or keys.`,
      buttons: ['Try again', 'Choose another folder…', 'Quit'],
      defaultId: RETRY,
      cancelId: QUIT,
    });
    if (response === QUIT) return false;
    if (response !== CHOOSE) continue;
    const [chosen] = (await dialog.showOpenDialog({ properties: ['openDirectory', 'createDirectory'] }))
      .filePaths;
    if (!chosen) continue;
    await openApp({ dataDir: chosen }).close();
    setDefaultDataDir(chosen);
  }
  return true;
}
