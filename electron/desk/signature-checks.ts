import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { SIGNATURE_VERDICTS } from '../../shared/desk/cases';
import { type SignatureAnswer } from '../../shared/desk/desk';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { isNetworkName } from '../../shared/desk/opt-outs';
import { isWithin, networksIn } from '../base/networks';
import { agentOf } from '../identity/agent';
import type { Identities } from '../identity/identities';
import { thumbprint } from '../identity/keys';
import { ActivityStore } from '../store/activity-store';
import type { Machine } from '../store/team-store';
import type { Cases } from './cases';
import { jwkOf, type Team } from './team';
import type { KnownKey, LoggedRequest, OurSide } from './was-this-us';
import { describeRunning, whatWasRunning } from './what-was-running';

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
    private readonly activities: ActivityStore,
  ) {}

  /** What this machine has signed with. */
  ownSide(): OurSide {
    const { keys } = this.identities;
    const rings = [keys.census, keys.agent];
    const lost = rings.flatMap((ring) => ring.lost());
    const identities = [this.identities.get() ?? [], this.crawls().map(({ identity }) => identity)].flat();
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
    const own = this.ownSide().keys.map(({ publicJwk }) => publicJwk.x);
    return [...own, ...this.team.colleagues().flatMap(({ keys }) => keys)];
  }

  /** What this machine tells its colleagues, so that they can answer an abuse ticket. */
  ownActivity(): Pick<Machine, 'addresses' | 'activities'> {
    return { addresses: this.identities.get()?.addresses ?? [], activities: this.activities.all() };
  }

  /** `address` is the source that a report without a signature gives. */
  async check(logged: LoggedRequest & { address?: string }, caseId?: number): Promise<SignatureAnswer> {
    const {
      domains = [],
      candidates = [],
      message = '',
    } = caseId === undefined ? {} : this.cases.get(caseId);
    const names = [...new Set([...domains, ...candidates.map(({ domain }) => domain)])];
    const likelyHosts = names
      .filter((name) => !isNetworkName(name))
      .flatMap((domain) => [domain, `www.${domain}`]);
    // Loaded on demand, so that a crawl does not wait for the date library.
    const { wasThisUs } = await import('./was-this-us');
    const answer = await wasThisUs({ ...logged, likelyHosts, email: message }, this.teamSide());
    const told = answer.isUnsigned && logged.time.trim() ? await this.fromTime(logged, names) : null;
    const { forReporter = forReply(answer), ...fromTime } = told ?? {};
    const whole = { ...answer, ...fromTime };
    if (caseId !== undefined)
      this.cases.record(caseId, {
        action: 'signature-checked',
        text: `Checked a ${told ? 'time' : 'signature'}. ${SIGNATURE_VERDICTS[whole.verdict]}: ${whole.explanation}`,
        verdict: whole.verdict,
        forReply: forReporter,
      });
    return whole;
  }

  private async fromTime(
    { time, address = '' }: LoggedRequest & { address?: string },
    namesInEmail: readonly string[],
  ): Promise<Pick<SignatureAnswer, 'explanation' | 'activity'> & { forReporter: string }> {
    const { parseLoggedTime } = await import('./logged-time');
    const { seconds, hasZone } = parseLoggedTime(time, Date.now() / 1000);
    const own = { ...this.ownActivity(), name: this.team.view().name };
    const [colleagues, active] = [this.team.colleagues(), this.team.active()];
    const declared = [own, ...colleagues].flatMap(({ addresses = [] }) => addresses);
    const [typed] = networksIn(address.trim());
    if (address.trim() && (!typed || typed.includes('/')))
      throw new Problem('bad-input', `${quote(address)} is not an IP address.`);
    const source =
      typed ?? namesInEmail.find((name) => declared.some((network) => isWithin(name, network))) ?? null;
    const others = colleagues.map((machine) =>
      active.some(({ uid }) => uid === machine.uid)
        ? { ...machine, knownUntil: machine.exportedAt }
        : { ...machine, activities: machine.activities ?? [] },
    );
    const activity = whatWasRunning(1000 * seconds, [own, ...others], source, declared);
    const { areAllKnown } = this.team.reach();
    const zone = hasZone ? '' : ' The time has no zone, so we read it as UTC.';
    return {
      activity,
      explanation: `There is no signature to check. ${describeRunning(activity, 'staff', areAllKnown)}${zone}`,
      forReporter: `${describeRunning(activity, 'reporter', areAllKnown)}${zone} Our requests are signed, so the Signature and Signature-Input headers from the log would let us say for certain.`,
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
      hasNoColleagues: colleagues.length === 0,
      knownUntil: Math.min(...this.team.active().map(({ exportedAt }) => Date.parse(exportedAt) / 1000)),
    };
  }
}
