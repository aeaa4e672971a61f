import { quote } from '../../shared/basics/format';
import { childPath, isObject, type JsonObject } from '../../shared/basics/json';
import { SECURITY_SCHEMES, choiceInSdkSpelling } from '../../shared/cards/declarations';
import { CORE_BINDINGS } from '../../shared/cards/vocabulary';
import { endpointUrl, isPublicHost } from './endpoints';
import type { Findings } from './findings';
import { schemeFields, type Field, type Fields, type SpecVersion } from './schema';

const TYPE_NAMES: Record<Field['type'], string> = {
  string: 'a string',
  url: 'a string',
  endpoint: 'a string',
  boolean: 'true or false',
  array: 'an array',
  map: 'an object',
  object: 'an object',
  scheme: 'an object',
  any: 'any value',
};

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

function hasType(value: unknown, { type }: Field): boolean {
  if (type === 'string' || type === 'url' || type === 'endpoint') return typeof value === 'string';
  if (type === 'boolean') return typeof value === 'boolean';
  return type === 'any' || (type === 'array' ? Array.isArray(value) : isObject(value));
}

const loosely = (key: string): string => key.toLowerCase().replace(/[_-]/g, '');

/** Holds a card to its version's table of fields. Unknown fields are passed over, as the specification asks. */
export class FieldCheck {
  constructor(
    private readonly version: SpecVersion,
    private readonly findings: Findings,
  ) {}

  fields(object: JsonObject, fields: Fields, path: string): void {
    const strangers = Object.keys(object).filter((key) => !Object.hasOwn(fields, key));
    for (const key in fields) {
      const [field, value] = [fields[key] as Field, object[key]];
      if (this.isPresent(value)) {
        this.value(value, field, childPath(path, key));
        if (field.type === 'endpoint' && typeof value === 'string')
          checkEndpoint(value, object, childPath(path, key), this.findings);
        continue;
      }
      const misspelt = strangers.find(
        (other) => other.length < 2 * key.length && loosely(other) === loosely(key),
      );
      const rename = misspelt && `Rename ${quote(misspelt)} to "${key}".`;
      if (field.required)
        this.findings.error(
          `${path}.${key}`,
          'required-field',
          `${this.version} requires "${key}".`,
          rename ?? `Add "${key}" as ${TYPE_NAMES[field.type]}.`,
        );
      else if (misspelt && rename)
        this.findings.warning(
          childPath(path, misspelt),
          'field-spelling',
          'Clients will not find this field.',
          rename,
        );
    }
  }

  /** In v1.0's JSON mapping, null stands for an absent field. */
  private isPresent(value: unknown): boolean {
    return value !== undefined && !(value === null && this.version === 'v1.0');
  }

  private value(value: unknown, field: Field, path: string): void {
    const { findings } = this;
    if (!hasType(value, field)) {
      const wanted = TYPE_NAMES[field.type];
      findings.error(
        path,
        'field-type',
        `It must be ${wanted}, and is ${kindOf(value)}.`,
        `Make it ${wanted}${field.required ? '' : ', or leave it out'}.`,
      );
    } else if (field.type === 'object') {
      if (field.choice) this.choice(value as JsonObject, field.fields, field.choice, path);
      else this.fields(value as JsonObject, field.fields, path);
    } else if (field.type === 'scheme') this.scheme(value as JsonObject, path);
    else if (Array.isArray(value) && field.type === 'array') {
      if (value.length === 0 && field.required && this.version === 'v1.0')
        findings.error(
          path,
          'non-empty-array',
          'In v1.0, a required array must not be empty.',
          'Add at least one entry.',
        );
      for (const [index, item] of value.entries()) this.value(item, field.of, childPath(path, index));
    } else if (field.type === 'map')
      for (const [key, item] of Object.entries(value as JsonObject))
        this.value(item, field.of, childPath(path, key));
    else if (field.type === 'string' && field.oneOf?.includes(value as string) === false)
      findings.error(
        path,
        'allowed-value',
        `It cannot be ${quote(value as string)}.`,
        `Make it one of: ${field.oneOf.join(', ')}.`,
      );
    else if (field.type === 'url' && (value !== '' || field.required) && !/^data:/.test(value as string))
      checkAddress(value as string, WEB, path, findings);
    else if (field.type === 'string' && value === '' && field.required)
      findings.warning(path, 'empty-string', 'It is required, but empty.', 'Fill it in.');
  }

  private choice(written: JsonObject, fields: Fields, howMany: 'one' | 'some', path: string): void {
    const object = this.respelt(written, path);
    const names = Object.keys(fields);
    const chosen = names.filter((name) => this.isPresent(object[name])).length;
    if (chosen === 0)
      this.findings.error(
        path,
        'oauth-flow',
        'It has no flow, so no client can get a token.',
        `Add one of: ${names.join(', ')}.`,
      );
    if (chosen > 1 && howMany === 'one')
      this.findings.error(
        path,
        'oauth-flow',
        'In v1.0, a scheme has exactly one flow.',
        'Give each flow a scheme of its own.',
      );
    this.fields(object, fields, path);
  }

  private respelt(object: JsonObject, path: string): JsonObject {
    const choice = choiceInSdkSpelling(object);
    if (choice)
      this.findings.warning(
        path,
        'sdk-spelling',
        'It is written with "$case", as the JavaScript SDK holds it in memory. Clients that follow the specification cannot read it, and that SDK does not sign it.',
        `Put what "value" holds under ${quote(Object.keys(choice).join())}. AgentCard.toJSON does that. A signed card must then be signed again.`,
      );
    return choice ?? object;
  }

  private scheme(written: JsonObject, path: string): void {
    const { version, findings } = this;
    const isV1 = version === 'v1.0';
    const scheme = this.respelt(written, path);
    const [wrapped, second] = SECURITY_SCHEMES.filter(({ wrapper }) => wrapper in scheme);
    const typed = SECURITY_SCHEMES.find(({ type }) => type === scheme.type);
    const kind = isV1 ? (wrapped ?? typed) : (typed ?? wrapped);
    if (!kind || second) {
      const choices = SECURITY_SCHEMES.map(({ type, wrapper }) => (isV1 ? wrapper : type)).join(', ');
      return findings.error(
        path,
        'security-scheme',
        second ? 'It is of two kinds at once.' : 'It is not a kind of scheme that A2A defines.',
        isV1 ? `Give it exactly one of these keys: ${choices}.` : `Set "type" to one of: ${choices}.`,
      );
    }
    const spelling = (isV1 ? wrapped : !typed) ? 'v1.0' : 'v0.3';
    if (spelling !== version)
      findings.error(
        path,
        'security-scheme-version',
        `It is written as in ${spelling}, which a ${version} client cannot read.`,
        isV1
          ? `Drop "type", and put the other fields under "${kind.wrapper}"${kind.fact === 'api-key' ? ', with "location" for "in"' : ''}.`
          : `Move the fields up, beside "type": "${kind.type}".`,
      );
    const fields = schemeFields(kind.fact, spelling);
    if (spelling === 'v0.3') this.fields(scheme, fields, path);
    else
      this.value(
        scheme[kind.wrapper],
        { type: 'object', fields, required: true },
        childPath(path, kind.wrapper),
      );
  }
}

const WEB = /^https?:$/;
const GRPC = /^(https?|grpcs?|dns):$/;
/** The operations of the HTTP bindings, the JSON-RPC methods that people append, and the card's own path. */
const OPERATION =
  /(\/v1)?\/(message(:|%3A|\/)(send|stream)|tasks\/(send|sendSubscribe|get|cancel|\{\w+\}.*)|Send(Streaming)?Message|extendedAgentCard|\.well-known\/agent(-card)?\.json)\/?$/i;
const DOCUMENT =
  /^https?:\/\/((www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|npmjs\.com|pypi\.org|raw\.githubusercontent\.com)(\/|$)|[^/]+\/.*\.(json|ya?ml|md|txt|html?|pdf|xml)$)/i;
const UNENCRYPTED = /^(http|ws):$/;

/** A custom binding may have a scheme of its own. */
function checkEndpoint(text: string, holder: JsonObject, path: string, findings: Findings): void {
  const binding = holder.protocolBinding ?? holder.transport ?? holder.preferredTransport;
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
  const url = /^[a-z][a-z\d+.-]*:\/\/[^\s/]\S*$/i.test(text) ? URL.parse(text) : null;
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
