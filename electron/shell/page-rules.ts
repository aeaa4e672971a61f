import { CONSOLE_URL, type Electron } from './electron';

/** No page leaves the console, opens a window or embeds another. Only https links go to the system's browser. */
export function confinePages({ app, shell }: Electron): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => {
      if (!event.url.startsWith(CONSOLE_URL)) event.preventDefault();
    });
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.on('preload-error', (_error, path, error) =>
      console.error(`The preload script ${path} failed:`, error),
    );
    contents.setWindowOpenHandler(({ url }) => {
      if (URL.canParse(url) && new URL(url).protocol === 'https:') void shell.openExternal(url);
      return { action: 'deny' };
    });
  });
}
