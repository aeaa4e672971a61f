import type { Protocol } from 'devtools-protocol';

/** The styles to ask a snapshot for, in this order. */
export const STYLES = ['display', 'visibility', 'white-space-collapse'];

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
  /** The content of its robots meta tags. */
  robots: string;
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
export function readDocument(
  { documents, strings }: Protocol.DOMSnapshot.CaptureSnapshotResponse,
  documentIndex: number,
): DocumentContent {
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
    robots: robots.join(),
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
export function textOfPieces(pieces: readonly Piece[]): string {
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
