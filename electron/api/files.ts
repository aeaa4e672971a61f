import { zipSync } from 'fflate';

export async function bytesOf(file: File): Promise<Buffer> {
  return Buffer.from(await file.arrayBuffer());
}

export function zipOf(name: string, files: Record<string, string | Uint8Array>): File {
  const entries = Object.entries(files).map(([path, content]) => [path, Buffer.from(content)] as const);
  return new File([new Uint8Array(zipSync(Object.fromEntries(entries)))], name);
}
