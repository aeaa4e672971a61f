import { unescape } from 'node:querystring';
import type { Page } from 'playwright-core';
import type { PageCapture } from '../../shared/visits/visits';
import type { Signals } from './upstream';

const HIDE_IMAGES =
  'img, picture, video, svg, canvas, object, embed, iframe, input[type=image] { visibility: hidden !important } *, ::before, ::after { background-image: none !important }';
const HIDE_FRAMES = 'iframe, frame { visibility: hidden !important }';
const MOST_TEXT = 1_000_000;
const MOST_ADDRESSES = 50;

/** A page's text and picture, less what its publisher's headers or meta tags keep out. */
export async function capturePage(
  page: Page,
  signals: Signals | undefined,
  hidesFrames: boolean,
  use: 'keeping' | 'showing',
): Promise<PageCapture> {
  const url = page.url();
  const meta = await page.evaluate(() =>
    [...document.querySelectorAll<HTMLMetaElement>('meta[name=robots i]')]
      .map(({ content }) => content)
      .join(),
  );
  const nothing = (withheld: string): PageCapture => ({
    url,
    text: null,
    screenshot: null,
    withheld,
    addresses: [],
    isOnlyShown: false,
  });
  if (!signals)
    return nothing('The page did not come from the site, so any restrictions on its use are unknown.');
  if (signals.noAi || /\bnoai\b/i.test(meta))
    return nothing('The page is marked noai, so nothing was taken from it.');
  if (signals.noStore && use === 'keeping')
    return nothing('The page is marked no-store, so nothing was kept.');

  const hidesImages = signals.noImageAi || /\bnoimageai\b/i.test(meta);
  const screenshot = await page.screenshot({
    style: hidesImages ? HIDE_IMAGES : hidesFrames ? HIDE_FRAMES : undefined,
  });
  const notes = [
    signals.noStore && 'The page is marked no-store, so it is shown and never saved.',
    hidesImages && 'The page is marked noimageai, so its images were left out.',
  ];
  return {
    url,
    text: (await page.evaluate(() => document.body?.innerText ?? '')).slice(0, MOST_TEXT),
    screenshot: screenshot.toString('base64'),
    withheld: notes.filter(Boolean).join(' ') || null,
    addresses: await addressesOn(page),
    isOnlyShown: signals.noStore,
  };
}

async function addressesOn(page: Page): Promise<string[]> {
  const links = await page.evaluate(() => [...document.links].map(({ href }) => href));
  const addresses = links.flatMap((link) => /^mailto:([^?]{1,300})/i.exec(link)?.[1]?.split(',') ?? []);
  return [...new Set(addresses.map((address) => unescape(address).trim()))].slice(0, MOST_ADDRESSES);
}
