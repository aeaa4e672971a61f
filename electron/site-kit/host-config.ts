import { basename } from 'node:path/posix';
import { unescape } from 'node:querystring';
import { groupBy } from '../../shared/basics/collections';
import { headerValues, type Header } from '../../shared/probes/trace';

/** One file that the operator must serve. */
export interface Publication {
  url: string;
  body: string;
  headers: Header[];
}

const pathOf = ({ url }: Publication): string => new URL(url).pathname;
export const hostOf = ({ url }: Publication): string => new URL(url).hostname;
const typeOf = ({ headers }: Publication): string => headerValues(headers, 'content-type')[0] ?? '';
const otherHeaders = ({ headers }: Publication): Header[] =>
  headers.filter(([name]) => name !== 'Content-Type');
const isKeyFile = (publication: Publication): boolean => typeOf(publication).endsWith('json');
const lines = (parts: readonly string[]): string => `${parts.join('\n')}\n`;

export function fileOf(publication: Publication): string {
  const path = pathOf(publication);
  const isFile = isKeyFile(publication) || /\.html?$/.test(path);
  const file = isFile ? path : `${path.replace(/\/$/, '')}/index.html`;
  // A web server looks for the decoded name.
  const names = file.split('/').map((part) => unescape(part).replace(/[\\/]/g, '_'));
  return hostOf(publication) + names.join('/');
}

/** The publications, and what makes each kind of server send them with their headers, by their paths in the kit. */
export function filesFor(publications: readonly Publication[]): Record<string, string> {
  const files = Object.fromEntries(publications.map((each) => [fileOf(each), each.body]));
  // Any server sends the policy page correctly, and the other paths are our own, so nothing here needs escaping.
  for (const [hostname, keyFiles] of groupBy(publications.filter(isKeyFile), hostOf)) {
    files[`${hostname}/_headers`] = lines(keyFiles.flatMap(forHeadersFile));
    files[`${hostname}/.well-known/.htaccess`] = lines(keyFiles.flatMap(forApache));
    files[`nginx/${hostname}.conf`] = lines(keyFiles.flatMap(forNginx));
  }
  return files;
}

function forHeadersFile(publication: Publication): string[] {
  return [pathOf(publication), ...publication.headers.map(([name, value]) => `  ${name}: ${value}`)];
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
