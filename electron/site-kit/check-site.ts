import { messageOf } from '../../shared/basics/errors';
import { arrayIn, objectIn, parseJson, type JsonObject } from '../../shared/basics/json';
import { textOf } from '../../shared/basics/text';
import type { KeyDirectoryState } from '../../shared/crawls/conditions';
import { ok, problem, warning, type Finding } from '../../shared/crawls/doctor';
import type { Identity } from '../../shared/settings/settings';
import type { AgentSettings } from '../../shared/visits/visits';
import { JWKS_PATH, REPORTS_PATH, agentOf, isInForce } from '../identity/agent';
import type { Identities } from '../identity/identities';
import type { KeyRing } from '../identity/key-ring';
import {
  DIRECTORY_PATH,
  DIRECTORY_TYPE,
  checkDirectorySignature,
  contentDigest,
} from '../identity/web-bot-auth';
import type { Fetched, Fetcher } from '../net/http/fetcher';
import { REPORTS_TITLE } from './pages';

const RENEW_WITHIN_MS = 14 * 86_400_000;
const REPUBLISH = 'Export the site kit again, and publish it with its headers.';

type Faults = Record<'warning' | 'problem', (message: string, remedy?: string) => void>;

/** Notes each fault of a document, and gives what to say if there is none. */
type Examiner = (fetched: Fetched, faults: Faults) => string | void;

/** Fetches what the operator must publish, as a site that wants to verify the bot would. */
export class SiteCheck {
  readonly found: Finding[] = [];

  constructor(
    private readonly identities: Identities,
    private readonly fetch: Fetcher,
  ) {}

  /** Whether a site could verify a crawl's signatures. An expiry is named two weeks ahead, which outlasts a crawl. */
  keyDirectory(): Promise<KeyDirectoryState> {
    const { identities } = this;
    return this.directory('Key directory', identities.require().signatureAgent, identities.keys.census);
  }

  /** Gives what is online at the agent's origin, if that matters. */
  async wholeSite({ grant }: AgentSettings, hasVisited: boolean): Promise<AgentSettings['published']> {
    const identity = this.identities.require();
    const { keys } = this.identities;
    const { origin } = agentOf(identity, {});
    const hasGrant = grant !== undefined && isInForce(grant);
    await this.examine('Policy page', identity.policyUrl, 3, ({ body }, faults) =>
      examinePolicy(body, identity, hasGrant, faults),
    );
    await this.keyDirectory();
    if (hasVisited || grant) await this.directory("Agent's directory", origin, keys.agent);
    // Without a grant the higher levels are out of reach, and so what else they need is no fault.
    if (!grant) return undefined;

    const reportsUrl = origin + REPORTS_PATH;
    const reports = await this.examine('Reports', reportsUrl, 3, ({ body }, faults) => {
      if (!textOf(body).includes(REPORTS_TITLE)) faults.problem(`${reportsUrl} is not the site kit's page.`);
      return "The folder of publishers' reports is online";
    });
    let tokenKeyIds: string[] = [];
    await this.examine('AgentID keys', origin + JWKS_PATH, 0, ({ body }, faults) => {
      const served = keysIn(body);
      const ours = keys['agent-id'].published();
      tokenKeyIds = ours
        .filter(({ publicJwk }) => served.some(({ x }) => x === publicJwk.x))
        .map(({ id }) => id);
      if (tokenKeyIds[0] !== ours[0]?.id) faults.problem('The current key is not listed.');
      return 'The current key is listed';
    });
    return { origin, hasReports: reports === 'valid', tokenKeyIds };
  }

  private directory(subject: string, origin: string, ring: KeyRing): Promise<KeyDirectoryState> {
    return this.examine(subject, origin + DIRECTORY_PATH, 0, (fetched, faults) =>
      examineDirectory(fetched, new URL(origin).host, ring, faults),
    );
  }

  private async examine(
    subject: string,
    url: string,
    redirects: number,
    examiner: Examiner,
  ): Promise<KeyDirectoryState> {
    const unreachable = (message: string, remedy: string): KeyDirectoryState => {
      this.found.push(problem(subject, `${url} ${message}`, remedy));
      return 'unreachable';
    };
    try {
      const fetched = await this.fetch(url, redirects);
      if (fetched.status !== 200)
        return unreachable(
          `answers ${fetched.status}.`,
          'Publish the site kit, so that it answers 200 with no redirect.',
        );
      const faults: Finding[] = [];
      const whenSound = examiner(fetched, {
        warning: (message, remedy = REPUBLISH) => faults.push(warning(subject, message, remedy)),
        problem: (message, remedy = REPUBLISH) => faults.push(problem(subject, message, remedy)),
      });
      this.found.push(...(faults.length > 0 ? faults : [ok(subject, whenSound ?? '')]));
      return faults.some(({ level }) => level === 'problem') ? 'faulty' : 'valid';
    } catch (error) {
      return unreachable(`cannot be fetched: ${messageOf(error)}`, "Check the host's DNS and certificate.");
    }
  }
}

const keysIn = (body: Buffer): JsonObject[] => arrayIn(objectIn(parseJson(textOf(body))).keys).map(objectIn);

function examinePolicy(body: Buffer, identity: Identity, hasGrant: boolean, faults: Faults): string {
  const { token, contact, policyUrl } = identity;
  const text = textOf(body).toLowerCase();
  if (!text.includes(token.toLowerCase())) faults.problem(`It does not mention ${token}.`);
  if (!hasGrant && /conformance level [34]/.test(text))
    faults.warning('It states a conformance level above 2, which needs an OAuth grant.');
  if (!/opt.?out/.test(text)) faults.warning('It does not say how to opt out.');
  if (!text.includes(contact?.toLowerCase() ?? '@'))
    faults.warning(`It does not give ${contact ?? 'an address'} to write to.`);
  return `${policyUrl} names the bot, the opt-out and the contact`;
}

function examineDirectory(
  { header, body }: Fetched,
  host: string,
  ring: KeyRing,
  faults: Faults,
): string | void {
  const served = keysIn(body);
  if (served.length === 0) return faults.problem('It is not JSON with a list of keys.');
  if (served.some((key) => 'd' in key))
    faults.problem('It exposes a private key.', 'Rotate the key now, and publish a new site kit.');
  const type = header('content-type').split(';')[0]?.trim();
  if (type !== DIRECTORY_TYPE)
    faults.problem(`Its Content-Type is ${type || 'missing'}.`, `Serve it as ${DIRECTORY_TYPE}.`);
  if (header('content-digest') !== '' && header('content-digest') !== contentDigest(body))
    faults.problem(
      'Its body does not match its Content-Digest.',
      'Serve the file byte for byte, with no line end added.',
    );

  const ours = ring.published();
  let expiry = Infinity;
  for (const { id, publicJwk, retiredAt } of ours) {
    const note = retiredAt ? faults.warning : faults.problem;
    const name = `The ${retiredAt ? 'retired' : 'current'} key ${id.slice(0, 8)}…`;
    const isListed = served.some(({ x }) => x === publicJwk.x);
    const signature = isListed && checkDirectorySignature(host, header, { id, publicJwk });
    if (!isListed) note(`${name} is not listed.`);
    else if (!signature) note(`${name} has not signed the response, so some verifiers ignore it.`);
    else if (!signature.isValid) note(`${name} has a signature that does not verify for ${host}.`);
    else expiry = Math.min(expiry, signature.expires * 1000);
  }
  if (served.some(({ x }) => !ours.some(({ publicJwk }) => publicJwk.x === x)))
    faults.warning('It lists a key that is not in use here.');

  const day = Number.isFinite(expiry) ? new Date(expiry).toISOString().slice(0, 10) : '';
  if (expiry < Date.now()) faults.problem(`Its signature expired on ${day}.`);
  else if (expiry < Date.now() + RENEW_WITHIN_MS) faults.warning(`Its signature expires on ${day}.`);
  return `Your published list of public keys is complete, and valid until ${day}`;
}
