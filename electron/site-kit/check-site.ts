import { ok, problem, type Finding } from '../../shared/crawls/doctor';
import { messageOf } from '../../shared/basics/errors';
import { arrayIn, objectIn, parseJson, type JsonObject } from '../../shared/basics/json';
import type { Identity } from '../../shared/settings/settings';
import { textOf } from '../../shared/basics/text';
import type { AgentSettings } from '../../shared/visits/visits';
import { JWKS_PATH, REPORTS_PATH, agentOf } from '../identity/agent';
import { isInForce } from '../identity/conformance';
import type { Identities } from '../identity/identities';
import type { KeyRing } from '../identity/key-ring';
import { signaturesIn } from '../identity/signature-reader';
import { DIRECTORY_PATH, DIRECTORY_TYPE, contentDigest } from '../identity/web-bot-auth';
import type { Fetched, Fetcher } from '../net/http/fetcher';
import { REPORTS_TITLE } from './publisher-pages';

const RENEW_WITHIN_MS = 14 * 86_400_000;
const REPUBLISH = 'Export the site kit again, and publish it with its headers.';

type Fault = [level: 'warning' | 'problem', message: string, remedy?: string];

function findings(subject: string, faults: readonly (Fault | false)[], whenSound: string): Finding[] {
  const found = faults.filter((fault) => fault !== false);
  return found.length === 0
    ? [ok(subject, whenSound)]
    : found.map(([level, message, remedy = REPUBLISH]) => ({ subject, level, message, remedy }));
}

async function examine(
  subject: string,
  url: string,
  fetching: Promise<Fetched>,
  examineBody: (fetched: Fetched) => Finding[],
): Promise<Finding[]> {
  try {
    const fetched = await fetching;
    if (fetched.status === 200) return examineBody(fetched);
    const remedy = 'Publish the site kit, so that it answers 200 with no redirect.';
    return [problem(subject, `${url} answers ${fetched.status}.`, remedy)];
  } catch (error) {
    const remedy = "Check the host's DNS and certificate.";
    return [problem(subject, `${url} cannot be fetched: ${messageOf(error)}`, remedy)];
  }
}

function checkDirectory(subject: string, origin: string, ring: KeyRing, fetch: Fetcher): Promise<Finding[]> {
  const url = origin + DIRECTORY_PATH;
  return examine(subject, url, fetch(url, 0), (fetched) =>
    examineDirectory(subject, fetched, new URL(origin).host, ring),
  );
}

/** Whether a site could verify a crawl's signatures. An expiry is named two weeks ahead, which outlasts a crawl. */
export function checkKeyDirectory(identities: Identities, fetch: Fetcher): Promise<Finding[]> {
  return checkDirectory('Key directory', identities.require().signatureAgent, identities.keys.census, fetch);
}

/** Fetches what the operator must publish, as a site that wants to verify the bot would. */
export async function checkSite(
  identities: Identities,
  fetch: Fetcher,
  { grant }: AgentSettings,
  hasVisited: boolean,
): Promise<{ found: Finding[]; published: AgentSettings['published'] }> {
  const identity = identities.require();
  const { policyUrl } = identity;
  const { origin } = agentOf(identity, {});
  const found = [
    ...(await examine('Policy page', policyUrl, fetch(policyUrl, 3), (fetched) =>
      examinePolicy(fetched, identity, grant !== undefined && isInForce(grant)),
    )),
    ...(await checkKeyDirectory(identities, fetch)),
    ...(hasVisited || grant
      ? await checkDirectory("Agent's directory", origin, identities.keys.agent, fetch)
      : []),
  ];
  // Without a grant the higher levels are out of reach, and so what else they need is no fault.
  if (!grant) return { found, published: undefined };

  const published = { origin, hasReports: false, tokenKeyIds: [] as string[] };
  const [reportsUrl, keysUrl] = [origin + REPORTS_PATH, origin + JWKS_PATH];
  const reports = await examine('Reports', reportsUrl, fetch(reportsUrl, 3), ({ body }) => {
    published.hasReports = textOf(body).includes(REPORTS_TITLE);
    const fault: Fault = ['problem', `${reportsUrl} is not the site kit's page.`];
    return findings(
      'Reports',
      [!published.hasReports && fault],
      "The folder of publishers' reports is online",
    );
  });
  const tokenKeys = await examine('AgentID keys', keysUrl, fetch(keysUrl, 0), ({ body }) => {
    const served = keysIn(body);
    const ours = identities.keys['agent-id'].published();
    published.tokenKeyIds = ours
      .filter(({ publicJwk }) => served.some(({ x }) => x === publicJwk.x))
      .map(({ id }) => id);
    const isListed = published.tokenKeyIds[0] === ours[0]?.id;
    return findings(
      'AgentID keys',
      [!isListed && ['problem', 'The current key is not listed.']],
      'The current key is listed',
    );
  });
  return { found: [...found, ...reports, ...tokenKeys], published };
}

const keysIn = (body: Buffer): JsonObject[] => arrayIn(objectIn(parseJson(textOf(body))).keys).map(objectIn);

function examinePolicy(
  { body }: Fetched,
  { token, contact, policyUrl }: Identity,
  hasGrant: boolean,
): Finding[] {
  const text = textOf(body).toLowerCase();
  return findings(
    'Policy page',
    [
      !text.includes(token.toLowerCase()) && ['problem', `It does not mention ${token}.`],
      !hasGrant &&
        /conformance level [34]/.test(text) && [
          'warning',
          'It states a conformance level above 2, which needs an OAuth grant.',
        ],
      !/opt.?out/.test(text) && ['warning', 'It does not say how to opt out.'],
      !text.includes(contact?.toLowerCase() ?? '@') && [
        'warning',
        `It does not give ${contact ?? 'an address'} to write to.`,
      ],
    ],
    `${policyUrl} names the bot, the opt-out and the contact`,
  );
}

function examineDirectory(
  subject: string,
  { header, body }: Fetched,
  host: string,
  ring: KeyRing,
): Finding[] {
  const served = keysIn(body);
  if (served.length === 0) return findings(subject, [['problem', 'It is not JSON with a list of keys.']], '');
  const ours = ring.published();
  const signatures = signaturesIn(`${header('signature-input')}\n${header('signature')}`);
  const valueOf = (component: string): string =>
    component === '"@authority";req' ? host : header(component.replaceAll('"', ''));
  const expiries: number[] = [];

  const keyFaults = ours.map(({ id, publicJwk, retiredAt }): Fault | false => {
    const [level, name] = retiredAt
      ? (['warning', `The retired key ${id.slice(0, 8)}…`] as const)
      : (['problem', `The current key ${id.slice(0, 8)}…`] as const);
    if (!served.some(({ x }) => x === publicJwk.x)) return [level, `${name} is not listed.`];
    const signature = signatures.find(
      ({ parameter }) =>
        parameter('keyid') === id && parameter('tag') === 'http-message-signatures-directory',
    );
    if (!signature?.check)
      return [level, `${name} has not signed the response, so some verifiers ignore it.`];
    if (!signature.check(publicJwk, valueOf))
      return [level, `${name} has a signature that does not verify for ${host}.`];
    expiries.push(Number(signature.parameter('expires')) * 1000);
    return false;
  });
  const expiry = Math.min(...expiries);
  const day = Number.isFinite(expiry) ? new Date(expiry).toISOString().slice(0, 10) : '';
  const type = header('content-type').split(';')[0]?.trim();
  return findings(
    subject,
    [
      served.some((key) => 'd' in key) && [
        'problem',
        'It exposes a private key.',
        'Rotate the key now, and publish a new site kit.',
      ],
      type !== DIRECTORY_TYPE && [
        'problem',
        `Its Content-Type is ${type || 'missing'}.`,
        `Serve it as ${DIRECTORY_TYPE}.`,
      ],
      header('content-digest') !== '' &&
        header('content-digest') !== contentDigest(body) && [
          'problem',
          'Its body does not match its Content-Digest.',
          'Serve the file byte for byte, with no line end added.',
        ],
      ...keyFaults,
      served.some(({ x }) => !ours.some(({ publicJwk }) => publicJwk.x === x)) && [
        'warning',
        'It lists a key that is not in use here.',
      ],
      expiry < Date.now() + RENEW_WITHIN_MS &&
        (expiry < Date.now()
          ? ['problem', `Its signature expired on ${day}.`]
          : ['warning', `Its signature expires on ${day}.`]),
    ],
    `Your published list of public keys is complete, and valid until ${day}`,
  );
}
