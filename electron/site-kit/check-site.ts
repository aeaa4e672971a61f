import type { KeyDirectoryState } from '../../shared/crawls/conditions';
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

type Fault = [level: 'warning' | 'problem', message: string, remedy?: string];

interface Verdict {
  faults: (Fault | false)[];
  whenSound?: string;
}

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
    await this.examine('Policy page', identity.policyUrl, 3, ({ body }) =>
      examinePolicy(body, identity, grant !== undefined && isInForce(grant)),
    );
    await this.keyDirectory();
    if (hasVisited || grant) await this.directory("Agent's directory", origin, keys.agent);
    // Without a grant the higher levels are out of reach, and so what else they need is no fault.
    if (!grant) return undefined;

    const reportsUrl = origin + REPORTS_PATH;
    const reports = await this.examine('Reports', reportsUrl, 3, ({ body }) => ({
      faults: [
        !textOf(body).includes(REPORTS_TITLE) && ['problem', `${reportsUrl} is not the site kit's page.`],
      ],
      whenSound: "The folder of publishers' reports is online",
    }));
    let tokenKeyIds: string[] = [];
    await this.examine('AgentID keys', origin + JWKS_PATH, 0, ({ body }) => {
      const served = keysIn(body);
      const ours = keys['agent-id'].published();
      tokenKeyIds = ours
        .filter(({ publicJwk }) => served.some(({ x }) => x === publicJwk.x))
        .map(({ id }) => id);
      return {
        faults: [tokenKeyIds[0] !== ours[0]?.id && ['problem', 'The current key is not listed.']],
        whenSound: 'The current key is listed',
      };
    });
    return { origin, hasReports: reports === 'valid', tokenKeyIds };
  }

  private directory(subject: string, origin: string, ring: KeyRing): Promise<KeyDirectoryState> {
    const { host } = new URL(origin);
    return this.examine(subject, origin + DIRECTORY_PATH, 0, (fetched) =>
      examineDirectory(fetched, host, ring),
    );
  }

  private async examine(
    subject: string,
    url: string,
    redirects: number,
    verdictOn: (fetched: Fetched) => Verdict,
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
      const { faults, whenSound = '' } = verdictOn(fetched);
      const found = faults.filter((fault) => fault !== false);
      if (found.length === 0) this.found.push(ok(subject, whenSound));
      for (const [level, message, remedy = REPUBLISH] of found)
        this.found.push({ subject, level, message, remedy });
      return found.some(([level]) => level === 'problem') ? 'faulty' : 'valid';
    } catch (error) {
      return unreachable(`cannot be fetched: ${messageOf(error)}`, "Check the host's DNS and certificate.");
    }
  }
}

const keysIn = (body: Buffer): JsonObject[] => arrayIn(objectIn(parseJson(textOf(body))).keys).map(objectIn);

function examinePolicy(body: Buffer, { token, contact, policyUrl }: Identity, hasGrant: boolean): Verdict {
  const text = textOf(body).toLowerCase();
  return {
    faults: [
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
    whenSound: `${policyUrl} names the bot, the opt-out and the contact`,
  };
}

function examineDirectory({ header, body }: Fetched, host: string, ring: KeyRing): Verdict {
  const served = keysIn(body);
  if (served.length === 0) return { faults: [['problem', 'It is not JSON with a list of keys.']] };
  const ours = ring.published();
  const expiries: number[] = [];

  const keyFaults = ours.map(({ id, publicJwk, retiredAt }): Fault | false => {
    const [level, name] = retiredAt
      ? (['warning', `The retired key ${id.slice(0, 8)}…`] as const)
      : (['problem', `The current key ${id.slice(0, 8)}…`] as const);
    if (!served.some(({ x }) => x === publicJwk.x)) return [level, `${name} is not listed.`];
    const signature = checkDirectorySignature(host, header, { id, publicJwk });
    if (!signature) return [level, `${name} has not signed the response, so some verifiers ignore it.`];
    if (!signature.isValid) return [level, `${name} has a signature that does not verify for ${host}.`];
    expiries.push(signature.expires * 1000);
    return false;
  });
  const expiry = Math.min(...expiries);
  const day = Number.isFinite(expiry) ? new Date(expiry).toISOString().slice(0, 10) : '';
  const type = header('content-type').split(';')[0]?.trim();
  return {
    faults: [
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
    whenSound: `Your published list of public keys is complete, and valid until ${day}`,
  };
}
