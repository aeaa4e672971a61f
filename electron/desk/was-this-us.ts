import type { SignatureAnswer } from '../../shared/desk';
import { Problem } from '../../shared/errors';
import { formatDuration, quote } from '../../shared/format';
import { isPublicName, withoutWww } from '../census/names';
import type { KeyRecord } from '../identity/key-ring';
import { nonceOrigin } from '../identity/nonce';
import { signaturesIn, type FoundSignature } from '../identity/signature-reader';
import { DIRECTORY_PATH } from '../identity/web-bot-auth';
import { parseLoggedTime } from './logged-time';
import { nameInRequest } from './typed-names';

export interface LoggedRequest {
  headers: string;
  /** Taken from a Host header if it is empty. */
  host: string;
  time: string;
  /** Where there is no Host header either: the hosts that it may have gone to. */
  likelyHosts?: readonly string[];
}

/** What we have signed with, now and in the past. */
export interface OurSide {
  keys: readonly KeyRecord[];
  agentOrigins: readonly string[];
}

const CLOCK_SKEW_SECONDS = 300;
const WIDEST_ZONE_SECONDS = 14 * 3_600;

const answer = (verdict: SignatureAnswer['verdict'], explanation: string): SignatureAnswer => ({
  verdict,
  explanation,
  missing: [],
});

function askFor(missing: string[], lead: string): SignatureAnswer {
  return {
    verdict: 'cannot-tell',
    explanation: `${lead} Ask the site for ${missing.join(' and ')}.`,
    missing,
  };
}

/** Checks a request from a site's log against our keys. No record of requests is kept, or needed. */
export function wasThisUs(logged: LoggedRequest, ours: OurSide): SignatureAnswer {
  // Logs escape the quotation marks inside a header, each in its own way.
  const text = logged.headers.replace(/\\x22|\\u0022|\\+"|""(?=\S)|&quot;/g, '"').replaceAll('\\/', '/');
  const signatures = signaturesIn(text);
  if (signatures.length === 0) {
    const missing = [
      'the Signature-Input header',
      ...(/=:[\w+/=]+:/.test(text) ? [] : ['the Signature header']),
    ];
    return askFor(
      missing,
      'Anyone can send our user agent, so only a signature proves anything. A request that had none was not from a crawl of ours.',
    );
  }
  for (const signature of signatures) {
    const key = ours.keys.find(({ id }) => id === signature.parameter('keyid'));
    if (key) return judge(signature, key, text, logged, ours);
  }
  if (
    signatures.some((signature) => signature.parameter('keyid')?.length !== 43 && !signature.parameter('tag'))
  ) {
    return askFor(['the whole Signature-Input header'], 'The header seems to be cut short.');
  }
  return answer('not-ours', 'It is signed with a key that this data folder has never had.');
}

function judge(
  signature: FoundSignature,
  key: KeyRecord,
  text: string,
  logged: LoggedRequest,
  ours: OurSide,
): SignatureAnswer {
  const { check, parameter } = signature;
  if (!parameter('tag'))
    return askFor(['the whole Signature-Input header'], 'It names a key of ours, but is cut short.');
  if (!check) return askFor(['the Signature header'], 'It names a key of ours, which anyone could copy.');
  const host = nameInRequest(
    logged.host || (/(?:^|[\s"'{,])(?:host|:authority)["']?\s*[:=]\s*["']?([\w.-]+)/i.exec(text)?.[1] ?? ''),
  );
  if (host !== '' && !isPublicName(host))
    throw new Problem('bad-input', `${quote(host)} is not a public host name.`);

  const stated = /signature[-_]agent["']?\s*[:=][^\n]{0,60}?("https:[^"\s]+")/i.exec(text)?.[1];
  const agents = stated
    ? [stated]
    : ours.agentOrigins.flatMap((origin) => [`"${origin}"`, `"${origin}${DIRECTORY_PATH}"`]);
  const created = Number(parameter('created'));
  const isSignedFor = (authority: string): boolean =>
    agents.some((agent) =>
      check(key.publicJwk, (component) => (component === '"@authority"' ? authority : agent)),
    );
  const signedFor = (host ? [host] : (logged.likelyHosts ?? [])).find(isSignedFor);
  if (signedFor) return judgeTime(created, Number(parameter('expires')), signedFor, logged.time);
  if (host === '') return askFor(['the Host header'], 'A signature is good for one host only.');

  const twin = [withoutWww(host), `www.${host}`].find(isSignedFor);
  if (twin)
    return answer(
      'replayed',
      `We made these headers at ${isoOf(created)} for ${twin}, not for ${host}. One log often serves both, so check again with ${twin} before you reply.`,
    );
  const origin = nonceOrigin(parameter('nonce') ?? '', key.nonceSecret, created, host);
  if (origin === 'another-host')
    return answer(
      'replayed',
      `We made these headers at ${isoOf(created)}, but for another host than ${host}. Unless the host is mistyped, someone copied them.`,
    );
  if (origin === 'this-host' && !stated)
    return askFor(['the Signature-Agent header'], 'The signature covers a header that is not here.');
  return answer(
    'not-ours',
    'It names a key of ours, but the signature does not verify. It is forged, or was altered.',
  );
}

function judgeTime(created: number, expires: number, host: string, time: string): SignatureAnswer {
  const signed = `We signed it for ${host} at ${isoOf(created)}`;
  if (time.trim() === '')
    return askFor(['the time in its log'], `${signed}, but it could have been replayed later.`);
  const { seconds, hasZone } = parseLoggedTime(time);
  const isNear = (at: number): boolean =>
    at >= created - CLOCK_SKEW_SECONDS && at <= expires + CLOCK_SKEW_SECONDS;
  if (isNear(seconds)) return answer('ours', `${signed}, which matches the log.`);
  const offset = Math.round((seconds - created) / 1_800) * 1_800;
  if (!hasZone && Math.abs(offset) <= WIDEST_ZONE_SECONDS && isNear(seconds - offset)) {
    return askFor(
      ['the time zone of its log'],
      `${signed}. That matches the log only if its clock is ${formatDuration(Math.abs(offset))} ${offset > 0 ? 'ahead of' : 'behind'} UTC.`,
    );
  }
  return answer(
    'replayed',
    `${signed}, but it was logged ${formatDuration(Math.abs(seconds - created))} ${seconds > created ? 'later' : 'earlier'}. Someone sent it again, or the log's clock is wrong.`,
  );
}

function isoOf(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace('.000', '');
}
