import { SIGNATURE_VERDICTS } from '../../shared/desk/cases';
import { type SignatureAnswer } from '../../shared/desk/desk';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import { agentOf } from '../identity/agent';
import type { Identities } from '../identity/identities';
import { thumbprint } from '../identity/keys';
import type { Cases } from './cases';
import { jwkOf, type Team } from './team';
import type { KnownKey, LoggedRequest, OurSide } from './was-this-us';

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

  async check(logged: LoggedRequest, caseId?: number): Promise<SignatureAnswer> {
    const { domains = [], message = '' } = caseId === undefined ? {} : this.cases.get(caseId);
    const likelyHosts = domains.flatMap((domain) => [domain, `www.${domain}`]);
    // Loaded on demand, so that a crawl does not wait for the date library.
    const { wasThisUs } = await import('./was-this-us');
    const answer = await wasThisUs({ ...logged, likelyHosts, email: message }, this.teamSide());
    if (caseId !== undefined) {
      const text = `Checked a signature. ${SIGNATURE_VERDICTS[answer.verdict]}: ${answer.explanation}`;
      this.cases.record(caseId, {
        action: 'signature-checked',
        text,
        verdict: answer.verdict,
        forReply: forReply(answer),
      });
    }
    return answer;
  }

  /** A new key may be the one that an unclosed case's signature was made with. */
  withdrawDenials(): void {
    for (const { id } of this.cases.all().filter(({ state }) => state !== 'closed')) {
      const last = this.cases.get(id).history.findLast(({ action }) => action === 'signature-checked');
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
      knownUntil: Math.min(...colleagues.map(({ exportedAt }) => Date.parse(exportedAt) / 1000)),
    };
  }
}
