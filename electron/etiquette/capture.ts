import type { Page } from 'playwright-core';
import type { PageCapture } from '../../shared/visits';
import type { Signals } from './upstream';

const HIDE_IMAGES =
  'img, picture, video, svg, canvas, object, embed, iframe, input[type=image] { visibility: hidden !important } *, ::before, ::after { background-image: none !important }';
const HIDE_FRAMES = 'iframe, frame { visibility: hidden !important }';
const MOST_TEXT = 1_000_000;

/** A page's text and picture, less what its publisher's headers or meta tags keep out. */
export async function capturePage(
  page: Page,
  signals: Signals | undefined,
  hidesFrames: boolean,
): Promise<PageCapture> {
  const url = page.url();
  const meta = await page.evaluate(() =>
    [...document.querySelectorAll<HTMLMetaElement>('meta[name=robots i]')]
      .map(({ content }) => content)
      .join(),
  );
  const nothing = (withheld: string): PageCapture => ({ url, text: null, screenshot: null, withheld });
  if (!signals) return nothing('The page did not come from the site, so its signals are unknown.');
  if (signals.noAi || /\bnoai\b/i.test(meta))
    return nothing('The page is marked noai, so nothing was taken from it.');
  if (signals.noStore) return nothing('The page is marked no-store, so nothing was kept.');

  const hidesImages = signals.noImageAi || /\bnoimageai\b/i.test(meta);
  const screenshot = await page.screenshot({
    style: hidesImages ? HIDE_IMAGES : hidesFrames ? HIDE_FRAMES : undefined,
  });
  return {
    url,
    text: (await page.evaluate(() => document.body?.innerText ?? '')).slice(0, MOST_TEXT),
    screenshot: screenshot.toString('base64'),
    withheld: hidesImages ? 'The page is marked noimageai, so its images were left out.' : null,
  };
}
