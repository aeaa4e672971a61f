import type { Protocol } from 'devtools-protocol';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PageCapture } from '../../shared/visits/visits';
import type { DevToolsSession } from './browser/devtools';
import type { Tab } from './tabs';
import { robotsSignals, type Signal } from './upstream';

type Snapshot = Protocol.DOMSnapshot.CaptureSnapshotResponse;

const MOST_TEXT = 1_000_000;
const MOST_ADDRESSES = 50;
const PATIENCE_MS = 20_000;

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

/** A page whose scripts never yield does not answer. */
function inTime<Result>(answer: Promise<Result>): Promise<Result> {
  const lapse = sleep(PATIENCE_MS, null, { ref: false }).then(() =>
    Promise.reject(new Error(`The page did not respond for ${PATIENCE_MS / 1000} s.`)),
  );
  return Promise.race([answer, lapse]);
}

const snapshotOf = (session: DevToolsSession): Promise<Snapshot> =>
  inTime(session.send('DOMSnapshot.captureSnapshot', { computedStyles: STYLES }));

/** A page's text and picture, with those of its frames, less what the publishers' headers or meta tags keep out. */
export async function capturePage(tab: Tab, use: 'keeping' | 'showing'): Promise<PageCapture> {
  const snapshot = await snapshotOf(tab.session);
  const shown = tab.shown.get(tab.id);
  const url =
    (shown?.isErrorPage ? shown.url : snapshot.strings[snapshot.documents[0]?.documentURL ?? -1]) ?? '';
  const nothing = (withheld: string): PageCapture => ({
    url,
    text: null,
    screenshot: null,
    withheld,
    addresses: [],
    isOnlyShown: false,
  });
  const source = shown?.source;
  if (source && source.kind !== 'answered') return nothing(`The page was not opened. ${source.reason}`);
  if (!source || shown.isErrorPage)
    return nothing('The page did not come from the site, so any restrictions on its use are unknown.');
  const content = readDocument(snapshot, 0);
  const signals = [...source.signals, ...content.signals];
  const noStore = signals.includes('no-store');
  const noImageAi = signals.includes('noimageai');
  if (signals.includes('noai')) return nothing('The page is marked noai, so nothing was taken from it.');
  if (noStore && use === 'keeping') return nothing('The page is marked no-store, so nothing was kept.');

  const reading = new Reading(tab, noStore);
  await reading.take(content, snapshot, tab.session);
  const hidden = noImageAi ? 'images' : reading.hidesFrames ? 'frames' : null;
  // No style reaches into a closed shadow root.
  const picture =
    hidden && reading.hasClosedShadowRoot ? null : await inTime(screenshotOf(tab, hidden)).catch(() => null);
  // One of the next page would be under that page's restrictions.
  const screenshot = tab.shown.get(tab.id) === shown ? picture : null;
  const notes = [
    noStore && 'The page is marked no-store, so it is shown and never saved.',
    noImageAi && 'The page is marked noimageai, so its images were left out.',
    reading.hasOmittedFrame &&
      'A frame was left out, because it is marked noai or no-store, or could not be opened.',
    screenshot === null && 'No screenshot could be taken.',
  ];
  return {
    url,
    text: textOfPieces(reading.pieces).slice(0, MOST_TEXT),
    screenshot,
    withheld: notes.filter(Boolean).join(' ') || null,
    addresses: addressesIn(reading.links),
    isOnlyShown: noStore,
  };
}

/** A tab's documents, as far as their publishers allow. */
class Reading {
  readonly pieces: Piece[] = [];
  links: string[] = [];
  hasClosedShadowRoot = false;
  hidesFrames = false;
  hasOmittedFrame = false;

  constructor(
    private readonly tab: Tab,
    private readonly isOnlyShown: boolean,
  ) {}

  async take(content: DocumentContent, snapshot: Snapshot, session: DevToolsSession): Promise<void> {
    this.links = this.links.concat(content.links);
    this.hasClosedShadowRoot ||= content.hasClosedShadowRoot;
    for (const piece of content.pieces) {
      if (typeof piece !== 'object') this.pieces.push(piece);
      else if (piece.documentIndex !== undefined)
        await this.takeFrame(snapshot, piece.documentIndex, session);
      else await this.takeFrameApart(piece.backendNodeId, session).catch(() => this.omitFrame());
    }
  }

  /** For a frame in another process. */
  private async takeFrameApart(backendNodeId: number, parent: DevToolsSession): Promise<void> {
    const { node } = await inTime(parent.send('DOM.describeNode', { backendNodeId }));
    const session = this.tab.frameSessions.get(node.frameId ?? '');
    return session ? this.takeFrame(await snapshotOf(session), 0, session) : this.omitFrame();
  }

  private async takeFrame(snapshot: Snapshot, index: number, session: DevToolsSession): Promise<void> {
    const content = readDocument(snapshot, index);
    const signals = signalsOfFrame(this.tab, content.frameId)?.concat(content.signals);
    if (!signals || signals.includes('noai') || (signals.includes('no-store') && !this.isOnlyShown))
      return this.omitFrame();
    this.hidesFrames ||= signals.includes('noimageai');
    this.pieces.push(1);
    await this.take(content, snapshot, session);
    this.pieces.push(1);
  }

  private omitFrame(): void {
    this.hidesFrames = this.hasOmittedFrame = true;
  }
}

/** Null if it shows nothing from a site. What its parent wrote into it has no headers of its own. */
function signalsOfFrame(tab: Tab, frameId: string): Signal[] | null {
  const { url = 'about:blank', isErrorPage, source } = tab.shown.get(frameId) ?? {};
  if (/^(about|blob|data):/.test(url)) return [];
  return source?.kind === 'answered' && !isErrorPage ? source.signals : null;
}

function addressesIn(links: readonly string[]): string[] {
  const addresses = links.flatMap((link) => /^mailto:([^?]{1,300})/i.exec(link)?.[1]?.split(',') ?? []);
  return [...new Set(addresses.map((address) => unescape(address).trim()))].slice(0, MOST_ADDRESSES);
}

/** A PNG of the tab, in base64. */
async function screenshotOf({ id, session }: Tab, hidden: keyof typeof HIDING | null): Promise<string> {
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

/** The styles to ask a snapshot for, in this order. */
const STYLES = ['display', 'visibility', 'white-space-collapse'];

/** A visible frame. Its document is in the same snapshot, unless it runs in another process. */
export interface FrameSlot {
  backendNodeId: number;
  documentIndex: number | undefined;
}

/** A number asks for at least that many line breaks. */
export type Piece = string | number;

export interface DocumentContent {
  frameId: string;
  pieces: (Piece | FrameSlot)[];
  links: string[];
  /** From its robots meta tags. */
  signals: Signal[];
  hasClosedShadowRoot: boolean;
}

const TEXT_NODE = 3;
const IN_LINE = /^(inline|contents|ruby|math)/;
/** Stands for spaces that merge with those beside them. A page's own text never holds it here. */
const SOFT_SPACE = '\0';

/**
 * Reads one document of a DevTools snapshot, which holds what is on the screen, shadow roots included.
 * The browser makes that without running any script, so a page cannot interfere.
 */
function readDocument({ documents, strings }: Snapshot, documentIndex: number): DocumentContent {
  const { nodes, layout, frameId } = documents[documentIndex] as Protocol.DOMSnapshot.DocumentSnapshot;
  const stringAt = (index = -1): string => strings[index] ?? '';
  const boxes = new Map(layout.nodeIndex.map((node, box) => [node, box]));
  const { index: owners = [], value: owned = [] } = nodes.contentDocumentIndex ?? {};
  const pieces: DocumentContent['pieces'] = [];
  const links: string[] = [];
  const robots: string[] = [];
  // The nodes come in document order, each with its parent. A page can nest them too deeply for recursion.
  const ancestors: { node: number; ending: Piece }[] = [];

  nodes.parentIndex?.forEach((parent, node) => {
    while (ancestors.length > 0 && ancestors.at(-1)?.node !== parent)
      pieces.push(ancestors.pop()?.ending ?? 0);
    const name = stringAt(nodes.nodeName?.[node]).toLowerCase();
    const attributes = nodes.attributes?.[node] ?? [];
    const attribute = (wanted: string): string => {
      const at = attributes.findIndex((each, index) => index % 2 === 0 && stringAt(each) === wanted);
      return at < 0 ? '' : stringAt(attributes[at + 1]);
    };
    if (name === 'a' || name === 'area') links.push(attribute('href').trim());
    if (name === 'meta' && attribute('name').toLowerCase() === 'robots') robots.push(attribute('content'));

    const box = boxes.get(node) ?? -1;
    const [display, visibility, spaces] = layout.styles[box]?.map(stringAt) ?? [];
    const isText = nodes.nodeType?.[node] === TEXT_NODE;
    const edge = isText || !display ? 0 : edgeOf(name, display);
    pieces.push(typeof edge === 'number' ? edge : 0);
    ancestors.push({ node, ending: edge });
    if (visibility !== 'visible') return;
    if (isText) pieces.push(withSoftSpaces(stringAt(nodes.nodeValue?.[node]), spaces));
    if (name === 'br') pieces.push('\n');
    if (name === 'iframe' || name === 'frame')
      pieces.push({
        backendNodeId: nodes.backendNodeId?.[node] ?? 0,
        documentIndex: owned[owners.indexOf(node)],
      });
  });

  return {
    frameId: stringAt(frameId),
    pieces,
    links,
    signals: robotsSignals(robots.join()),
    hasClosedShadowRoot: nodes.shadowRootType?.value.some((type) => stringAt(type) === 'closed') ?? false,
  };
}

function edgeOf(name: string, display: string): Piece {
  if (display === 'table-cell') return '\t';
  return IN_LINE.test(display) || name.startsWith('::') ? 0 : name === 'p' ? 2 : 1;
}

function withSoftSpaces(text: string, spaces: string | undefined): string {
  const plain = text.replaceAll(SOFT_SPACE, '');
  if (spaces === 'collapse') return plain.replace(/[ \t\r\n]+/g, SOFT_SPACE);
  return spaces === 'preserve-breaks' ? plain.replace(/[ \t]+/g, SOFT_SPACE) : plain;
}

/** Lays the pieces out much as `innerText` would. */
function textOfPieces(pieces: readonly Piece[]): string {
  const parts: string[] = [];
  let breaks = 0;
  for (const piece of pieces) {
    if (typeof piece === 'number') breaks = Math.max(breaks, piece);
    else if (breaks === 0 || (piece !== SOFT_SPACE && piece !== '\t')) {
      if (breaks > 0 && parts.at(-1) === '\t') parts.pop();
      parts.push('\n'.repeat(breaks) + piece);
      breaks = 0;
    }
  }
  const lines = parts.join('').split('\n');
  const cellsOf = (line: string): string[] =>
    line.split('\t').map((cell) => cell.split(SOFT_SPACE).filter(Boolean).join(' '));
  return lines
    .map((line) => cellsOf(line).join('\t'))
    .join('\n')
    .trim();
}
