import { createPublicKey, verify } from 'node:crypto';
import { badInput } from '../../shared/basics/errors';
import { formatDuration, quote } from '../../shared/basics/format';
import type { SignatureAnswer } from '../../shared/desk/desk';
import { isPublicName, withoutWww } from '../base/names';
import type { PublicJwk } from '../identity/keys';
import { BACKDATED_SECONDS, nonceOrigin, signatureBase } from '../identity/web-bot-auth';
import { looksRandom, partsOf, type LogParts, type WholeInput } from './log-text';
import { parseLoggedTime, timesIn, type LoggedTime } from './logged-time';
import { nameInRequest } from './typed-names';

export interface LoggedRequest {
  headers: string;
  /** Taken from a Host header if it is empty. */
  host: string;
  time: string;
  /** The source that a report without a signature gives. */
  address?: string;
  /** Where neither is given. A guess can confirm a request, and never accuses anyone. */
  likelyHosts?: readonly string[];
  email?: string;
}

/** A colleague's key has its machine's name, and no nonce secret. */
export interface KnownKey {
  id: string;
  publicJwk: PublicJwk;
  nonceSecret?: string;
  machine?: string;
}

/** What we have signed with, now and in the past. */
export interface OurSide {
  keys: readonly KnownKey[];
  agentOrigins: readonly string[];
  /** Keys have gone missing, so there may have been others that are not known. */
  hasLostKeys: boolean;
  /** No team sync file has been imported, and there may be colleagues whose keys are missing. */
  hasNoColleagues: boolean;
  /** In seconds since the epoch. After it, a colleague may have made a key that has not reached us. */
  knownUntil: number;
}

type Verdict = SignatureAnswer['verdict'];

const MOST_CHECKED = 10;
const MOST_ORIGINS = 3;
const MOST_HOSTS = 60;
/** Of several requests in one log, the answer is for the one that accuses least. */
const VERDICTS: Verdict[] = ['ours', 'cannot-tell', 'replayed', 'not-ours'];
const CLOCK_SKEW_SECONDS = 300;
const HALF_YEAR_SECONDS = 182 * 86_400;
const WIDEST_ZONE_SECONDS = 14 * 3_600;

function answer(verdict: Verdict, explanation: string, missing: string[] = []): SignatureAnswer {
  return { verdict, explanation, missing };
}

function askFor(missing: string[], lead: string): SignatureAnswer {
  return answer('cannot-tell', `${lead} Ask the site for ${missing.join(' and ')}.`, missing);
}

/** Checks a request from a site's log against our keys. No record of requests is kept, or needed. */
export async function wasThisUs(logged: LoggedRequest, ours: OurSide): Promise<SignatureAnswer> {
  const parts = await partsOf(logged.headers);
  const [best] = parts.inputs
    .flatMap((input) => ours.keys.filter(({ id }) => id === input.keyId).map((key) => ({ input, key })))
    .slice(0, MOST_CHECKED)
    .map(({ input, key }) => checkSignature(input, key, parts, logged, ours.agentOrigins))
    .sort((one, other) => VERDICTS.indexOf(one.verdict) - VERDICTS.indexOf(other.verdict));
  const count = new Set(parts.signatures.map((signature) => signature.toString('base64'))).size;
  if (best && count > 1) {
    const explanation = `${best.explanation} The log has ${count} signatures, and this result is for one of them. Check the others separately.`;
    return { ...best, explanation, isOneOfSeveral: true };
  }
  if (best) return best;

  if (parts.keyIds.length === 0)
    return {
      isUnsigned: true,
      ...askFor(
        ['the Signature-Input header', ...(parts.signatures.length > 0 ? [] : ['the Signature header'])],
        'No signature was found in this text. Our crawls sign every request, but many logs leave the signature out.',
      ),
    };
  const resembles = (one: string, other: string): boolean =>
    [one.slice(0, 12), one.slice(-12)].some((end) => other.toLowerCase().includes(end.toLowerCase()));
  const isAnothers = (keyId: string): boolean =>
    /^[\w-]{43}$/.test(keyId) && looksRandom(keyId) && !ours.keys.some(({ id }) => resembles(id, keyId));
  if (!parts.keyIds.every(isAnothers))
    return askFor(
      ['the whole Signature-Input header, exactly as it was logged'],
      'It may name a key of ours, but was cut short or changed.',
    );
  const doubt = doubtAboutUnknownKey(parts, ours);
  return doubt
    ? answer('cannot-tell', doubt)
    : answer(
        'not-ours',
        'It is signed with a key that neither this data folder nor any imported team sync file has.',
      );
}

/** Why a key that is not known here may still be ours, or null. */
function doubtAboutUnknownKey({ origins, inputs }: LogParts, ours: OurSide): string | null {
  if (ours.agentOrigins.length === 0)
    return "This data folder has no identity and no colleague's keys, so it cannot know which requests are ours. Import a team sync file from each machine, and check again.";
  const isInOurName = origins.some((origin) => ours.agentOrigins.includes(origin));
  if (isInOurName && ours.hasLostKeys)
    return 'It is signed in our name with an unknown key, and this data folder has lost keys. Restore a backup that has them, and check again.';
  // A log can leave out Signature-Agent.
  if (ours.hasNoColleagues && (isInOurName || origins.length === 0))
    return 'It may be signed in our name, with a key that this data folder does not know. Import a team sync file from each other machine, and check again. If there is no other machine, say so under Support → Team.';
  if (isInOurName && inputs.some(({ created }) => created + BACKDATED_SECONDS > ours.knownUntil))
    return "It is signed in our name with an unknown key, and later than a colleague's last team sync file. Import a new one from each machine, and check again.";
  return null;
}

function checkSignature(
  input: WholeInput,
  key: KnownKey,
  parts: LogParts,
  logged: LoggedRequest,
  ownOrigins: readonly string[],
): SignatureAnswer {
  const { created, nonce, label } = input;
  // Among several requests, a Host header may be another one's.
  const loggedHosts = parts.hosts.map(nameInRequest);
  // And behind a proxy, it may be the name of an inner server.
  const isSingle = parts.keyIds.length === 1 && loggedHosts.length === 1 && loggedHosts.every(isPublicName);
  const host = nameInRequest(logged.host || (isSingle && loggedHosts[0]) || '');
  if (logged.host && !isPublicName(host)) throw badInput(`${quote(host)} is not a public host name.`);

  // Mail gateways rewrite URLs, so our own origins are tried whatever the log says.
  const origins = [...new Set([...ownOrigins, ...[...new Set(parts.origins)].slice(0, MOST_ORIGINS)])];
  const forms = label ? (['dictionary', 'directory-url'] as const) : (['string'] as const);
  const publicKey = createPublicKey({ key: { ...key.publicJwk }, format: 'jwk' });
  const isSignedFor = (authority: string): boolean =>
    origins.some((origin) =>
      forms.some((form) => {
        const { base } = signatureBase(authority, key.id, { origin, form }, input);
        return parts.signatures.some((signature) => verify(null, base, publicKey, signature));
      }),
    );
  const originOf = (name: string): ReturnType<typeof nonceOrigin> | null =>
    key.nonceSecret ? nonceOrigin(nonce, key.nonceSecret, created, name) : null;
  const candidates = [
    ...(host ? [host, withoutWww(host), `www.${host}`] : loggedHosts),
    ...(logged.host ? [] : (logged.likelyHosts ?? [])),
  ];
  const marked = candidates.find((name) => originOf(name) === 'this-host');
  const signedFor = (marked ? [marked] : candidates.slice(0, MOST_HOSTS)).find(isSignedFor);
  if (signedFor) {
    const signed = `${key.machine ? `Our machine ${key.machine}` : 'We'} signed it for ${signedFor} at ${isoOf(created)}`;
    return host && signedFor !== host
      ? askFor(['the Host header'], `${signed}, and one log often covers both that host and ${host}.`)
      : checkTime(input, signed, logged);
  }

  if (parts.signatures.length < parts.keyIds.length)
    return askFor(
      ['the Signature header, exactly as it was logged'],
      'It names a key of ours, which anyone could copy, and its signature is missing or damaged.',
    );
  const hostMatters = !marked && originOf(host) !== 'not-ours';
  if (hostMatters && !host) return askFor(['the Host header'], 'A signature is valid for only one host.');
  if (hostMatters && key.nonceSecret)
    return answer(
      'replayed',
      `We made these headers at ${isoOf(created)}, but for another host than ${host}. Unless the host is mistyped, someone copied them.`,
    );
  if (originOf(host) !== 'not-ours' && !parts.origins.some((origin) => ownOrigins.includes(origin)))
    return askFor(
      ['the Signature-Agent header, exactly as it was logged'],
      'The signature covers a header that is missing or was rewritten.',
    );
  return answer(
    'not-ours',
    !key.machine && !key.nonceSecret
      ? `It names a key that we have lost, and does not verify for ${host}. It is forged, or was copied from a request to another host.`
      : key.machine
        ? `It names a key of ${key.machine}, and it is complete, but the signature does not verify for ${host}. It is forged, or was copied from a request to another host. That machine can tell which.`
        : 'It names a key of ours, and it is complete, but the signature does not verify. It is forged, or was altered.',
  );
}

function checkTime(
  { created, expires }: WholeInput,
  signed: string,
  { time, email = '' }: LoggedRequest,
): SignatureAnswer {
  const isNear = ({ seconds, endSeconds }: LoggedTime, offset = 0): boolean =>
    endSeconds - offset >= created - CLOCK_SKEW_SECONDS && seconds - offset <= expires + CLOCK_SKEW_SECONDS;
  // A time without a year gets the one that brings it nearest.
  const latest = created + HALF_YEAR_SECONDS;
  if (time.trim() === '')
    return timesIn(email, latest).some((likely) => isNear(likely))
      ? answer('ours', `${signed}, which matches a time in the email.`)
      : askFor(['the logged time'], `${signed}, but it could have been replayed later.`);
  const logged = parseLoggedTime(time, latest);
  const { seconds, zone } = logged;
  if (isNear(logged)) return answer('ours', `${signed}, which matches the log.`);
  const offset = Math.round((seconds - created) / 1_800) * 1_800;
  if (zone !== 'given' && Math.abs(offset) <= WIDEST_ZONE_SECONDS && isNear(logged, offset)) {
    return askFor(
      ['the time zone of the log'],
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
