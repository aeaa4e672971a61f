import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import type { Position } from '../../shared/cards/validation';

const SEGMENT = /\.(\w+)|\[(\d+|"(?:[^"\\]|\\.)*")\]/g;

function treeOf(text: string): Node | undefined {
  try {
    return parseTree(text);
  } catch {
    // It nests too deep to follow.
    return undefined;
  }
}

/** Gives the way to find where a path is in a JSON text: at its key, or else at the nearest part of it that exists. */
export function locator(text: string): (path: string) => Position {
  const root = treeOf(text);
  const lineStarts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map(({ 0: end, index }) => index + end.length)];
  return (path) => {
    let node = root;
    for (const [, name, literal = ''] of path.matchAll(SEGMENT)) {
      const child = node && findNodeAtLocation(node, [name ?? (JSON.parse(literal) as string | number)]);
      if (!child) break;
      node = child;
    }
    const offset = (node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0;
    const line = lineStarts.findLastIndex((start) => start <= offset);
    return { line: line + 1, column: offset - (lineStarts[line] ?? 0) + 1 };
  };
}
