import { MAX_ROBOTS_BYTES, ROBOTS_PATH } from '../../shared/census/method';
import { headerValues } from '../../shared/probes/trace';
import { isPublicName } from '../base/names';
import { isRedirect } from '../census/redirects';
import { decideRobots, parseRobots } from '../census/robots';
import type { Body } from '../net/http/body-reader';
import { parseAgentsTxt } from './agents-txt';
import type { Delivery } from './forwarder';
import { decodedBody } from './upstream';
import type { PublisherPolicy } from './visit-ledger';

const AGENTS_PATH = '/.well-known/agents.txt';
/** RFC 9309 §2.3.1.2. */
const MOST_REDIRECTS = 5;
const NO_FILE: Body = { bytes: Buffer.alloc(0), end: 'whole' };

type Unread = Exclude<Delivery, { kind: 'answered' }>;

export function isGovernable(url: URL): boolean {
  return url.protocol === 'https:' && url.port === '' && url.username === '' && isPublicName(url.hostname);
}

async function readFile(start: URL, get: (url: URL) => Promise<Delivery>): Promise<Body | Unread> {
  const unreadable = (cause: string): Unread => ({
    kind: 'refused',
    reason: `${start.href} ${cause}, so the site's rules are unknown.`,
  });
  let url = start;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const delivery = await get(url);
    if (delivery.kind !== 'answered') return delivery;
    const { status, headers } = delivery.reply;
    if (status >= 400 && status < 500 && status !== 429) return NO_FILE;
    if (status < 300) {
      const body = await decodedBody(delivery.reply, MAX_ROBOTS_BYTES);
      return body.end === 'undecodable' ? unreadable('cannot be decoded') : body;
    }
    const [location] = headerValues(headers, 'location');
    if (!isRedirect(status) || !location || !URL.canParse(location, url.href))
      return unreadable(`answers ${status}`);
    url = new URL(location, url);
    if (!isGovernable(url)) break;
  }
  return unreadable('has a redirect that the agent does not follow');
}

/** Reads robots.txt, and then agents.txt if that allows it. A file that cannot be read permits nothing. */
export async function readPolicy(
  origin: string,
  agentName: string,
  get: (url: URL) => Promise<Delivery>,
): Promise<PublisherPolicy | Unread> {
  const robotsFile = await readFile(new URL(ROBOTS_PATH, origin), get);
  if ('reason' in robotsFile) return robotsFile;
  const robots = parseRobots(robotsFile.bytes, agentName, robotsFile.end === 'cut');
  const agentsFile = decideRobots(robots, AGENTS_PATH).allowed
    ? await readFile(new URL(AGENTS_PATH, origin), get)
    : NO_FILE;
  return 'reason' in agentsFile
    ? agentsFile
    : { robots, agents: parseAgentsTxt(agentsFile.bytes, agentName) };
}
