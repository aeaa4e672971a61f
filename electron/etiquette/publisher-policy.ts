import { MAX_ROBOTS_BYTES, ROBOTS_PATH } from '../../shared/census/method';
import { headerValues } from '../../shared/probes/trace';
import { AGENTS_PATH } from '../../shared/visits/visits';
import { isPublicName } from '../base/names';
import { isRedirect } from '../census/redirects';
import { decideRobots, parseRobots, wholeLinesOf, type RobotsRules } from '../census/robots';
import { decodedHeader } from '../net/http/reply-parser';
import { parseAgentsTxt, robotsPerSecond, type AgentsPolicy } from './agents-txt';
import { decodedBody, isOverload, isRejection, type Delivery, type Undelivered } from './upstream';

/** RFC 9309 §2.3.1.2. */
const MOST_REDIRECTS = 5;
/** RFC 9309 §2.4. A governed browser can stay open for longer. */
const READ_LASTS_MS = 24 * 3_600_000;
const UNREAD_LASTS_MS = 10 * 60_000;
const NO_FILE = Buffer.alloc(0);

export interface PublisherPolicy {
  robots: RobotsRules;
  robotsPerSecond: number | null;
  agents: AgentsPolicy;
}

/** Gives an origin's policy, or why it could not be read. */
export type PolicyReader = (origin: string) => Promise<PublisherPolicy | Undelivered>;

type Get = (url: string) => Promise<Delivery>;

export function isGovernable(url: URL): boolean {
  return url.protocol === 'https:' && url.port === '' && url.username === '' && isPublicName(url.hostname);
}

export function policyReader(agentName: string, get: Get): PolicyReader {
  // One origin's policy file often redirects to another's.
  const getOnce = remembered(get, (file) => file.kind === 'answered' && !isOverload(file.reply.status));

  /** Reads robots.txt, and then agents.txt if that allows it. A file that cannot be read permits nothing. */
  const readPolicy: PolicyReader = async (origin) => {
    const robotsFile = await readFile(new URL(ROBOTS_PATH, origin), getOnce);
    if ('reason' in robotsFile) return robotsFile;
    const robots = parseRobots(robotsFile, agentName);
    const agentsFile = decideRobots(robots, AGENTS_PATH).allowed
      ? await readFile(new URL(AGENTS_PATH, origin), getOnce)
      : NO_FILE;
    if ('reason' in agentsFile) return agentsFile;
    const agents = parseAgentsTxt(agentsFile, agentName);
    return { robots, robotsPerSecond: robotsPerSecond(robotsFile, agentName), agents };
  };
  return remembered(readPolicy, (policy) => !('reason' in policy));
}

function remembered<Value>(
  read: (key: string) => Promise<Value>,
  isRead: (value: Value) => boolean,
): (key: string) => Promise<Value> {
  const entries = new Map<string, { value: Promise<Value>; until: number }>();
  return (key) => {
    const known = entries.get(key);
    if (known && performance.now() < known.until) return known.value;
    const value = read(key).then((result) => {
      const lastsMs = isRead(result) ? READ_LASTS_MS : UNREAD_LASTS_MS;
      entries.set(key, { value, until: performance.now() + lastsMs });
      return result;
    });
    entries.set(key, { value, until: Infinity });
    return value;
  };
}

async function readFile(start: URL, get: Get): Promise<Buffer | Undelivered> {
  const unreadable = (cause: string): Undelivered => ({
    kind: 'refused',
    reason: `${start.href} ${cause}, so the site's rules are unknown.`,
  });
  let url = start;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const delivery = await get(url.href);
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
