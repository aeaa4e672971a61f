import type { DevToolsSession } from './devtools';

const HIDING = {
  images:
    'img, picture, video, svg, canvas, object, embed, iframe, frame, input[type=image] { visibility: hidden !important } *, ::before, ::after { background-image: none !important }',
  frames: 'iframe, frame { visibility: hidden !important }',
};

/** Runs in a JavaScript world apart from the page's. An adopted sheet is not subject to the page's security policy. */
const ADOPT_SHEET = `(css) => {
  const sheet = (globalThis.sheet ??= new CSSStyleSheet());
  sheet.replaceSync(css);
  const roots = [document];
  for (const root of roots) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets.filter((each) => each !== sheet), ...(css ? [sheet] : [])];
    const { querySelectorAll } = (root === document ? Document : DocumentFragment).prototype;
    for (const { shadowRoot } of querySelectorAll.call(root, '*')) if (shadowRoot instanceof ShadowRoot) roots.push(shadowRoot);
  }
}`;

/** A PNG of the tab, in base64. */
export async function screenshotOf(
  { id, session }: { id: string; session: DevToolsSession },
  hidden: keyof typeof HIDING | null,
): Promise<string> {
  const shoot = async (): Promise<string> => (await session.send('Page.captureScreenshot', {})).data;
  // A tab behind another may never draw the frame that a screenshot waits for.
  await session.send('Page.bringToFront');
  if (!hidden) return shoot();
  const { executionContextId } = await session.send('Page.createIsolatedWorld', { frameId: id });
  async function adopt(css: string): Promise<void> {
    const { exceptionDetails } = await session.send('Runtime.callFunctionOn', {
      executionContextId,
      functionDeclaration: ADOPT_SHEET,
      arguments: [{ value: css }],
    });
    if (exceptionDetails) throw new Error(`The page's ${hidden} could not be hidden.`);
  }
  await adopt(HIDING[hidden]);
  return shoot().finally(() => adopt(''));
}
