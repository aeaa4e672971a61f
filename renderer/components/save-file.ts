/** Hands a file to the browser's download, which in the desktop app is the system's save dialog. */
export function saveFile(name: string, content: BlobPart): void {
  // Without a byte order mark, Excel reads a CSV file in the system's old code page.
  const href = URL.createObjectURL(
    new Blob(name.endsWith('.csv') ? ['\ufeff', content] : [content], { type: 'application/octet-stream' }),
  );
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
