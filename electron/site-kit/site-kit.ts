import { Problem } from '../../shared/basics/errors';
import type { KeyPurpose } from '../../shared/settings/keys';
import type { Header } from '../../shared/probes/trace';
import type { AgentSettings } from '../../shared/visits/visits';
import { JWKS_PATH, agentOf } from '../identity/agent';
import type { Identities } from '../identity/identities';
import { DIRECTORY_PATH, signDirectory } from '../identity/web-bot-auth';
import { policyPage } from './policy-page';

export interface Publication {
  url: string;
  body: string;
  headers: Header[];
}

export interface SiteKit {
  publications: Publication[];
  /** When the directory's signature lapses. */
  lapsesAt: string;
  /** By path: a folder for each host, and instructions. */
  files: Record<string, string>;
}

const VALID_FOR_SECONDS = 90 * 86_400;

/** All that the operator must publish. It holds nothing private. */
export function buildSiteKit(identities: Identities, agentSettings: AgentSettings): SiteKit {
  const identity = identities.require();
  if (!identity.contact)
    throw new Problem(
      'bad-input',
      'The policy page must say whom to write to. Add a contact email to the identity, in Settings or with --contact.',
    );
  const created = Math.floor(Date.now() / 1000);
  const expires = created + VALID_FOR_SECONDS;

  function directory(origin: string, purpose: KeyPurpose): Publication {
    const ring = identities.keys[purpose];
    const body = JSON.stringify(identities.directory(purpose));
    const signed = signDirectory(
      new URL(origin).host,
      body,
      ring.published().map((record) => ring.open(record)),
      { created, expires },
    );
    return { url: origin + DIRECTORY_PATH, body, headers: [...signed, ['Cache-Control', 'max-age=86400']] };
  }

  const agent = agentOf(identity, agentSettings);
  const publications: Publication[] = [
    {
      url: identity.policyUrl,
      body: policyPage(identity, identity.contact, agent),
      headers: [['Content-Type', 'text/html; charset=utf-8']],
    },
    directory(identity.signatureAgent, 'census'),
    directory(agent.origin, 'agent'),
    {
      url: agent.origin + JWKS_PATH,
      body: JSON.stringify(identities.directory('agent-id')),
      headers: [['Content-Type', 'application/json']],
    },
  ];
  const lapsesAt = new Date(expires * 1000).toISOString();
  return { publications, lapsesAt, files: filesFor(publications, lapsesAt) };
}

function pathOf({ url }: Publication): string {
  const { hostname, pathname } = new URL(url);
  const isFile = pathname.startsWith('/.well-known/') || /\.html?$/.test(pathname);
  return hostname + (isFile ? pathname : `${pathname.replace(/\/$/, '')}/index.html`);
}

function filesFor(publications: readonly Publication[], lapsesAt: string): Record<string, string> {
  const files: Record<string, string> = {};
  const headerLines = ({ headers }: Publication): string =>
    headers.map(([name, value]) => `  ${name}: ${value}\n`).join('');
  for (const publication of publications) {
    const { hostname, pathname } = new URL(publication.url);
    files[pathOf(publication)] = publication.body;
    files[`${hostname}/_headers`] =
      `${files[`${hostname}/_headers`] ?? ''}${pathname}\n${headerLines(publication)}`;
  }
  files['README.txt'] = [
    `The key directory's signature lapses on ${lapsesAt.slice(0, 10)}. Export and publish a new kit before then, and after every change of key.`,
    'Serve each file byte for byte, with status 200, no redirect, and the headers below. Static hosts that read a _headers file will find them there too.',
    ...publications.map((publication) =>
      `${pathOf(publication)}\nat ${publication.url}\n${headerLines(publication)}`.trimEnd(),
    ),
    'The files for the agent. host matter only if you make governed visits.',
    'Then run "canvass identity check-site", or "Check my site" in Settings.\n',
  ].join('\n\n');
  return files;
}
