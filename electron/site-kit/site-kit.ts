import { dirname } from 'node:path/posix';
import { badInput } from '../../shared/basics/errors';
import type { KeyPurpose } from '../../shared/settings/settings';
import type { AgentSettings } from '../../shared/visits/visits';
import { JWKS_PATH, REPORTS_PATH, agentDigest, agentOf, reportUrl } from '../identity/agent';
import type { Identities } from '../identity/identities';
import { DIRECTORY_PATH, signDirectory } from '../identity/web-bot-auth';
import { fileOf, filesFor, hostOf, type Publication } from './host-config';
import { policyPage, publisherPage, reportsIndex, type WholeReport } from './pages';

export interface SiteKit {
  publications: Publication[];
  /** When the directory's signature expires. */
  expiresAt: string;
  /** By path: a folder for each host, and instructions. */
  files: Record<string, string>;
  /** It replaces an earlier kit's, which may have the report of a site that has been removed since. */
  reportsFolder: string;
}

const VALID_FOR_SECONDS = 90 * 86_400;

/** All that the operator must publish. It holds nothing private. */
export function buildSiteKit(
  identities: Identities,
  agentSettings: AgentSettings,
  reports: readonly WholeReport[] = [],
): SiteKit {
  const identity = identities.require();
  const { contact, policyUrl } = identity;
  if (!contact)
    throw badInput(
      'The policy page needs a contact email. Add one to the identity.',
      'Run "canvass identity set" again with --contact.',
    );
  const created = Math.floor(Date.now() / 1000);
  const expires = created + VALID_FOR_SECONDS;

  function directory(origin: string, purpose: KeyPurpose): Publication {
    const ring = identities.keys[purpose];
    const body = JSON.stringify(identities.directory(purpose));
    const keys = ring.published().map((record) => ring.open(record));
    const headers = signDirectory(new URL(origin).host, body, keys, { created, expires });
    headers.push(['Cache-Control', 'max-age=86400, no-transform']);
    return { url: origin + DIRECTORY_PATH, body, headers };
  }

  const agent = agentOf(identity, agentSettings);
  const { makesNoVisits, grant } = agentSettings;
  const publications: Publication[] = [
    page(policyUrl, policyPage(identity, contact, makesNoVisits ? null : agent, grant)),
    directory(identity.signatureAgent, 'census'),
    directory(agent.origin, 'agent'),
    {
      url: agent.origin + JWKS_PATH,
      body: JSON.stringify(identities.directory('agent-id')),
      headers: [['Content-Type', 'application/json']],
    },
  ];
  const expiresAt = new Date(expires * 1000).toISOString();
  const digestOf = agentDigest(identities.keys.agent);
  const index = page(agent.origin + REPORTS_PATH, reportsIndex(agent, policyUrl));
  const reportPages = reports.map((report) =>
    page(reportUrl(agent, digestOf, report.host), publisherPage(report, agent, contact)),
  );
  const all = [...publications, index, ...reportPages];
  return {
    publications: all,
    expiresAt,
    files: { ...filesFor(all), 'README.txt': instructions(publications, expiresAt) },
    reportsFolder: dirname(fileOf(index)),
  };
}

function page(url: string, body: string): Publication {
  return { url, body, headers: [['Content-Type', 'text/html; charset=utf-8']] };
}

function instructions(publications: readonly Publication[], expiresAt: string): string {
  const [policy, directory, agent] = publications.map(hostOf);
  const policyFile = publications[0] as Publication;
  const describe = (publication: Publication): string =>
    [
      publication.url,
      `File: ${fileOf(publication)}`,
      ...publication.headers.map(([name, value]) => `${name}: ${value}`),
    ].join('\n  ');
  return `Your site kit
=============

Publish these files so that site owners can read who you are and verify your requests.
The kit holds no private key. Each host has a folder:

  ${policy}/ has the policy page.
  ${directory}/ has the key directory: one JSON file that lists your public keys, under .well-known/.
  ${agent}/ is needed only if you make governed visits. It has the browser agent's keys, and a
    report for each site that you have visited. Publish it as you do the key directory, and replace
    all of reports/ each time. A policy page that states level 4 is true only while it is online.

The key directory's signature expires on ${expiresAt.slice(0, 10)}. Export and publish a new kit
before then, and after every change of key.

1. Publish the key directory in one of these ways
-------------------------------------------------

Cloudflare Pages or Netlify
  Deploy the folder ${directory}/ as a new site. Its _headers file sets the headers.
  For an existing site, add the files to it, and add the lines of _headers to yours.

nginx
  Add this line to the site's server block, and reload nginx. It includes your public keys.
    include /path/to/nginx/${directory}.conf;

Apache
  Copy .well-known/, with the .htaccess file in it, into the document root. Enable mod_headers,
  and set "AllowOverride FileInfo" for that folder. Or paste the file's lines into the virtual host.

GitHub Pages cannot serve the key directory, because it cannot set response headers. It also hides
.well-known unless the site has a .nojekyll file. Keep the policy page there if you like, and put the
key directory on another host with --signature-agent, or "Key directory site" in Settings.

2. Publish the policy page
--------------------------

Copy ${fileOf(policyFile)} to your site, so that it appears at ${policyFile.url}.
It is plain HTML, and any host can serve it. You can also paste its text into a page that you have.

3. Check the result
-------------------

Choose "Check my site" in Settings, or run: canvass identity check-site

For any other server
--------------------

Serve the key files unchanged, with status 200, with no redirect or compression, and with these headers.

${publications.map(describe).join('\n\n')}
`;
}
