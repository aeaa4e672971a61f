import { useEffect, useEffectEvent } from 'react';

/** The last one is the topmost, as a dialog's is. */
const takers: ((file: File) => void)[] = [];

/** A file that nobody takes would otherwise replace the page. */
export function catchDroppedFiles(): void {
  for (const name of ['dragover', 'drop'] as const)
    window.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      const [file] = event.dataTransfer.files;
      if (file && name === 'drop') takers.at(-1)?.(file);
    });
}

/** Takes a file that is dropped anywhere on the window. */
export function useFileDrop(onFile: (file: File) => void): void {
  const take = useEffectEvent(onFile);
  useEffect(() => {
    const taker = (file: File): void => take(file);
    takers.push(taker);
    return () => void takers.splice(takers.indexOf(taker), 1);
  }, []);
}
