import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { ActivityQuestion } from '../../shared/desk/activity';
import { SIGNATURE_VERDICTS } from '../../shared/desk/cases';
import type { SignatureAnswer } from '../../shared/desk/desk';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { isNetworkName } from '../../shared/desk/opt-outs';
import { isWithin, networksIn } from '../base/networks';
import { agentOf } from '../identity/agent';
import type { Identities } from '../identity/identities';
import { jwkOf, thumbprint } from '../identity/keys';
import type { Cases } from './cases';
import type { Team } from './team';
import type { KnownKey, LoggedRequest, OurSide } from './was-this-us';
import { describeRunning } from './what-was-running';

const AWAITS_KEYS = 'We still need to check it against the latest keys of our other systems.';

function forReply({ verdict, missing, isOneOfSeveral }: Omit<SignatureAnswer, 'explanation'>): string {
  const request = `${isOneOfSeveral ? 'one of the requests' : 'the request'} in your log`;
  if (verdict === 'cannot-tell')
    return `We could not tell whether ${request} was ours. ${missing.length > 0 ? `Please send us ${missing.join(' and ')}.` : AWAITS_KEYS}`;
  const finding = {
    ours: 'It was ours.',
    replayed:
      'We made it, but for another host or time than the ones in your log. If those are right, someone else has copied and replayed it.',
    'not-ours': 'It does not match any signing key that we know of.',
  }[verdict];
  return `We checked the signature of ${request}. ${finding}`;
}

export class SignatureChecks {
  constructor(
    private readonly identities: Identities,
    private readonly crawls: () => CrawlSummary[],
    private readonly cases: Cases,
    private readonly team: Team,
  ) {}

  /** What this machine has signed with. */
  ownSide(): Pick<OurSide, 'keys' | 'hasLostKeys' | 'agentOrigins'> {
    const { keys } = this.identities;
    const rings = [keys.census, keys.agent];
    const lost = rings.flatMap((ring) => ring.lost());
    const ownCrawls = this.crawls().filter(({ origin }) => !origin);
    const identities = [this.identities.get() ?? [], ownCrawls.map(({ identity }) => identity)].flat();
    return {
      keys: [
        ...rings.flatMap((ring) => ring.records()),
        ...lost.flatMap(({ id, x }) => (x ? [{ id, publicJwk: jwkOf(x) }] : [])),
      ],
      hasLostKeys: lost.length > 0,
      agentOrigins: [
        ...new Set(identities.flatMap((identity) => [identity.signatureAgent, agentOf(identity, {}).origin])),
      ],
    };
  }

  /** The `x` of every public key that this machine or a colleague's has had. */
  teamKeys(): string[] {
    return this.teamSide().keys.map(({ publicJwk }) => publicJwk.x);
  }

  /** In a case, what is left blank comes from its email. */
  async check(logged: LoggedRequest, caseId?: number): Promise<SignatureAnswer> {
    const theCase = caseId === undefined ? null : this.cases.stored(caseId);
    const { message = '', domains = [] } = theCase ?? {};
    const candidates = theCase ? this.cases.read(theCase).candidates : [];
    const names = [...new Set([...domains, ...candidates.map(({ domain }) => domain)])];
    const likelyHosts = names
      .filter((name) => !isNetworkName(name))
      .flatMap((domain) => [domain, `www.${domain}`]);
    // Loaded on demand, so that a crawl does not wait for the date library.
    const { wasThisUs } = await import('./was-this-us');
    const headers = logged.headers || message;
    const answer = await wasThisUs({ ...logged, headers, likelyHosts, email: message }, this.teamSide());
    const question =
      answer.isUnsigned && (await this.questionIn({ ...logged, headers }, names, theCase?.receivedOn));
    if (question) {
      answer.activity = this.team.whatWasRunning(question);
      answer.explanation = `There is no signature to check. ${describeRunning(answer.activity, 'staff')}`;
    }
    if (theCase)
      this.cases.record(theCase.id, {
        action: 'signature-checked',
        text: `Checked a ${question ? 'time' : 'signature'}. ${SIGNATURE_VERDICTS[answer.verdict]}: ${answer.explanation}`,
        verdict: answer.verdict,
        ...(question ? { question } : { forReply: forReply(answer) }),
      });
    return answer;
  }

  /** Null if no time is given, and the text has none. A time without a year is before the email, or else before now. */
  private async questionIn(
    { time, headers, address = '' }: LoggedRequest,
    namesInEmail: readonly string[],
    receivedOn?: string,
  ): Promise<ActivityQuestion | null> {
    const { parseLoggedTime, spanOf, timesIn } = await import('./logged-time');
    const latest =
      Math.min(Date.now(), receivedOn ? Date.parse(`${receivedOn}T23:59:59-12:00`) : Infinity) / 1000;
    const span = time.trim() ? parseLoggedTime(time, latest) : spanOf(timesIn(headers, latest));
    if (!span) return null;
    const [typed] = networksIn(address.trim());
    if (address.trim() && (!typed || typed.includes('/')))
      throw badInput(`${quote(address)} is not an IP address.`);
    const declared = [this.identities.get(), ...this.team.colleagues()].flatMap(
      (each) => each?.addresses ?? [],
    );
    const isOurs = (name: string): boolean => declared.some((network) => isWithin(name, network));
    const isoOf = (seconds: number): string => new Date(1000 * seconds).toISOString();
    const { seconds, endSeconds, zone } = span;
    return {
      at: isoOf(seconds),
      until: isoOf(endSeconds),
      zone,
      address: typed ?? namesInEmail.find(isOurs) ?? null,
    };
  }

  /** A new key may be the one that an unclosed case's signature was made with. */
  withdrawDenials(): void {
    for (const { id } of this.cases.all().filter(({ state }) => state !== 'closed')) {
      const last = this.cases.stored(id).history.findLast(({ action }) => action === 'signature-checked');
      if (last?.verdict !== 'not-ours') continue;
      this.cases.record(id, {
        action: 'signature-checked',
        text: 'New keys were imported from a team sync file. Check the signature again.',
        verdict: 'cannot-tell',
        forReply: forReply({ verdict: 'cannot-tell', missing: [] }),
      });
    }
  }

  private teamSide(): OurSide {
    const { keys, agentOrigins, hasLostKeys } = this.ownSide();
    const colleagues = this.team.colleagues();
    const theirs = colleagues.flatMap(({ name, keys: publicKeys }) =>
      publicKeys.map(jwkOf).map((publicJwk) => ({ id: thumbprint(publicJwk), publicJwk, machine: name })),
    );
    return {
      // A restore can give two machines one key, and only our own copy has its nonce secret.
      keys: [...new Map<string, KnownKey>([...theirs, ...keys].map((key) => [key.id, key])).values()],
      agentOrigins: [...new Set([...agentOrigins, ...colleagues.flatMap(({ origins }) => origins)])],
      hasLostKeys,
      hasNoColleagues: !this.team.areAllKnown(),
      knownUntil: Math.min(...this.team.active().map(({ exportedAt }) => Date.parse(exportedAt) / 1000)),
    };
  }
}
