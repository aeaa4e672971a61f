import { MAX_ROBOTS_BYTES, ROBOTS_PATH } from '../../shared/census/method';
import { headerValues } from '../../shared/probes/trace';
import { AGENTS_PATH } from '../../shared/visits/visits';
import type { Clock } from '../base/clock';
import { isPublicName } from '../base/names';
import { isRedirect } from '../census/redirects';
import { decideRobots, parseRobots, wholeLinesOf } from '../census/robots';
import { decodedHeader } from '../net/http/reply-parser';
import { parseAgentsTxt, robotsPerSecond } from './agents-txt';
import type { Delivery, Forwarder, Undelivered } from './forwarder';
import type { Governor, PublisherPolicy } from './governor';
import { decodedBody, isOverload, isRejection } from './upstream';

/** RFC 9309 §2.3.1.2. */
const MOST_REDIRECTS = 5;
/** RFC 9309 §2.4. A governed browser can stay open for longer. */
const READ_LASTS_MS = 24 * 3_600_000;
const UNREAD_LASTS_MS = 10 * 60_000;
const NO_FILE = Buffer.alloc(0);

type Get = (url: URL) => Promise<Delivery>;
type Cache<Value> = Map<string, { value: Promise<Value>; until: number }>;

export function isGovernable(url: URL): boolean {
  return url.protocol === 'https:' && url.port === '' && url.username === '' && isPublicName(url.hostname);
}

/** Reads each origin's robots.txt and agents.txt before anything else is sent there. */
export class PolicyReader {
  private readonly policies: Cache<Undelivered | null> = new Map();
  /** By URL: one origin's policy file often redirects to another's. */
  private readonly files: Cache<Delivery> = new Map();

  constructor(
    private readonly forwarder: Pick<Forwarder, 'deliver'>,
    private readonly governor: Governor,
    private readonly agentName: string,
    private readonly clock: Pick<Clock, 'now'>,
  ) {}

  /** Resolves with null once the governor has the policy, or with why it could not be read. */
  read({ origin }: URL, withProvenance: (url: URL) => boolean): Promise<Undelivered | null> {
    const get: Get = (url) =>
      this.remembered(
        this.files,
        url.href,
        () =>
          this.forwarder.deliver({
            method: 'GET',
            url,
            headers: [['Accept', 'text/plain, */*;q=0.1']],
            body: NO_FILE,
            isPolicyFile: true,
            withProvenance: withProvenance(url),
            abandoned: new AbortController().signal,
          }),
        (delivery) => delivery.kind === 'answered' && !isOverload(delivery.reply.status),
      );
    const readForGovernor = async (): Promise<Undelivered | null> => {
      const policy = await readPolicy(origin, this.agentName, get);
      if ('reason' in policy) return policy;
      this.governor.account(origin).policy = policy;
      return null;
    };
    return this.remembered(this.policies, origin, readForGovernor, (unread) => unread === null);
  }

  private remembered<Value>(
    cache: Cache<Value>,
    key: string,
    make: () => Promise<Value>,
    isRead: (value: Value) => boolean,
  ): Promise<Value> {
    const known = cache.get(key);
    if (known && this.clock.now() < known.until) return known.value;
    const entry = {
      until: Infinity,
      value: make().then((value) => {
        entry.until = this.clock.now() + (isRead(value) ? READ_LASTS_MS : UNREAD_LASTS_MS);
        return value;
      }),
    };
    cache.set(key, entry);
    return entry.value;
  }
}

async function readFile(start: URL, get: Get): Promise<Buffer | Undelivered> {
  const unreadable = (cause: string): Undelivered => ({
    kind: 'refused',
    reason: `${start.href} ${cause}, so the site's rules are unknown.`,
  });
  let url = start;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const delivery = await get(url);
    if (delivery.kind !== 'answered') return delivery;
    const { status, headers } = delivery.reply;
    if (isRejection(status)) return NO_FILE;
    if (status < 300) {
      const { bytes, end } = await decodedBody(delivery.reply, MAX_ROBOTS_BYTES);
      return end === 'undecodable' ? unreadable('cannot be decoded') : wholeLinesOf(bytes, end === 'cut');
    }
    const [location] = headerValues(headers.map(decodedHeader), 'location');
    if (!isRedirect(status) || !location || !URL.canParse(location, url.href))
      return unreadable(`answers ${status}`);
    url = new URL(location, url);
    // As for a page. A redirect to itself then runs out of hops, and sends nothing more.
    if (url.protocol === 'http:' && url.port === '') url.protocol = 'https:';
    if (!isGovernable(url)) break;
  }
  return unreadable('has a redirect that the agent does not follow');
}

/** Reads robots.txt, and then agents.txt if that allows it. A file that cannot be read permits nothing. */
async function readPolicy(
  origin: string,
  agentName: string,
  get: Get,
): Promise<PublisherPolicy | Undelivered> {
  const robotsFile = await readFile(new URL(ROBOTS_PATH, origin), get);
  if ('reason' in robotsFile) return robotsFile;
  const robots = parseRobots(robotsFile, agentName);
  const agentsFile = decideRobots(robots, AGENTS_PATH).allowed
    ? await readFile(new URL(AGENTS_PATH, origin), get)
    : NO_FILE;
  return 'reason' in agentsFile
    ? agentsFile
    : {
        robots,
        robotsPerSecond: robotsPerSecond(robotsFile, agentName),
        agents: parseAgentsTxt(agentsFile, agentName),
      };
}
