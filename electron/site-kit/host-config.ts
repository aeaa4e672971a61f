import { basename } from 'node:path/posix';
import { unescape } from 'node:querystring';
import type { Header } from '../../shared/probes/trace';

/** One file that the operator must serve. */
export interface Publication {
  url: string;
  body: string;
  headers: Header[];
}

const pathOf = ({ url }: Publication): string => new URL(url).pathname;
const typeOf = ({ headers }: Publication): string =>
  headers.find(([name]) => name === 'Content-Type')?.[1] ?? '';
const otherHeaders = ({ headers }: Publication): Header[] =>
  headers.filter(([name]) => name !== 'Content-Type');
const isKeyFile = (publication: Publication): boolean => typeOf(publication).endsWith('json');
const lines = (parts: readonly string[]): string => `${parts.join('\n')}\n`;

export function fileOf(publication: Publication): string {
  const path = pathOf(publication);
  const isFile = isKeyFile(publication) || /\.html?$/.test(path);
  const file = isFile ? path : `${path.replace(/\/$/, '')}/index.html`;
  // A web server looks for the decoded name.
  return (
    new URL(publication.url).hostname +
    file
      .split('/')
      .map((part) => unescape(part).replace(/[\\/]/g, '_'))
      .join('/')
  );
}

/** What makes each kind of server send one host's files with their headers, by the file's path in the kit. */
export function hostConfig(hostname: string, publications: readonly Publication[]): Record<string, string> {
  // Any server sends the policy page correctly, and the other paths are our own, so nothing here needs escaping.
  const signed = publications.filter(isKeyFile);
  if (signed.length === 0) return {};
  return {
    [`${hostname}/_headers`]: lines(
      signed.flatMap((each) => [pathOf(each), ...each.headers.map(([name, value]) => `  ${name}: ${value}`)]),
    ),
    [`${hostname}/.well-known/.htaccess`]: lines(signed.flatMap(forApache)),
    [`nginx/${hostname}.conf`]: lines(signed.flatMap(forNginx)),
  };
}

/** Compression is turned off, since the signed digest is of the bytes as they are sent. */
function forApache(publication: Publication): string[] {
  return [
    `<Files "${basename(pathOf(publication))}">`,
    `  ForceType ${typeOf(publication)}`,
    '  SetEnv no-gzip 1',
    '  SetEnv no-brotli 1',
    ...otherHeaders(publication).map(([name, value]) => `  Header set ${name} '${value}'`),
    '</Files>',
  ];
}

/** An exact location outranks the common rule that denies every path with a leading dot. */
function forNginx(publication: Publication): string[] {
  return [
    `location = ${pathOf(publication)} {`,
    '  types {}',
    `  default_type ${typeOf(publication)};`,
    '  gzip off;',
    ...otherHeaders(publication).map(([name, value]) => `  add_header ${name} '${value}';`),
    `  return 200 '${publication.body}';`,
    '}',
  ];
}
