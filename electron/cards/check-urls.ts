import { quote } from '../../shared/basics/format';
import { CORE_BINDINGS } from '../../shared/cards/vocabulary';
import { endpointUrl, isPublicHost } from './endpoints';
import type { Findings } from './findings';

const WEB = /^https?:$/;
const GRPC = /^(https?|grpcs?|dns):$/;
/** The operations of the HTTP bindings, the JSON-RPC methods that people append, and the card's own path. */
const OPERATION =
  /(\/v1)?\/(message(:|%3A|\/)(send|stream)|tasks\/(send|sendSubscribe|get|cancel|\{\w+\}.*)|Send(Streaming)?Message|extendedAgentCard|\.well-known\/agent(-card)?\.json)\/?$/i;
const DOCUMENT =
  /^https?:\/\/((www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|npmjs\.com|pypi\.org|raw\.githubusercontent\.com)(\/|$)|[^/]+\/.*\.(json|ya?ml|md|txt|html?|pdf|xml)$)/i;
const UNENCRYPTED = /^(http|ws):$/;

export function checkUrl(text: string, path: string, findings: Findings): void {
  if (!text.startsWith('data:')) checkAddress(text, WEB, path, findings);
}

/** A custom binding may have a scheme of its own. */
export function checkEndpoint(text: string, binding: unknown, path: string, findings: Findings): void {
  const name = typeof binding === 'string' ? binding.toUpperCase() : 'JSONRPC';
  const schemes = name === 'GRPC' ? GRPC : CORE_BINDINGS.includes(name) ? WEB : /./;
  checkAddress(endpointUrl(text, binding).replace(/^dns:\/\/\//, 'dns://'), schemes, path, findings);
  const [address = ''] = text.split('?');
  const operation = OPERATION.exec(address);
  if (operation)
    findings.warning(
      path,
      'base-url',
      `It ends in ${quote(operation[0])}, and an endpoint must be the base URL to which a client sends every operation.`,
      `Give the URL at which the agent takes requests, without that ending.`,
    );
  else if (DOCUMENT.test(address.split('#')[0] ?? ''))
    findings.warning(
      path,
      'document-endpoint',
      "It looks like a repository's page or a static file, which cannot answer A2A requests.",
      'Give the URL at which the agent takes requests. A document belongs in documentationUrl.',
    );
}

function checkAddress(text: string, schemes: RegExp, path: string, findings: Findings): void {
  // A URL parser takes "host:8080/a" for a scheme and a path, and fixes "https:/host" in silence.
  const url = /^[a-z][a-z\d+.-]*:\/\/[^\s/]\S*$/i.test(text) && URL.canParse(text) ? new URL(text) : null;
  if (!url)
    findings.error(
      path,
      'absolute-url',
      `${quote(text)} is not an absolute URL.`,
      'Give the whole URL, with https:// and the host, and no spaces.',
    );
  else if (!schemes.test(url.protocol))
    findings.error(
      path,
      'url-scheme',
      `No client can use ${quote(url.protocol)} here.`,
      'Begin it with https://.',
    );
  else if (!isPublicHost(url, findings.isSimulated))
    findings.warning(
      path,
      'public-url',
      `${quote(url.hostname)} is a placeholder, or works only on one computer or inside a cluster or a local network.`,
      'Give the public URL.',
    );
  else if (UNENCRYPTED.test(url.protocol))
    findings.warning(path, 'https-url', 'It is not encrypted.', `Use ${url.protocol.replace(':', 's')}://.`);
}
