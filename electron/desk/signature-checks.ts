import { SIGNATURE_VERDICTS, type SignatureAnswer } from '../../shared/desk';
import type { Crawls } from '../crawl/crawls';
import { agentOf } from '../identity/agent';
import type { Identities } from '../identity/identities';
import type { Cases } from './cases';
import { wasThisUs, type LoggedRequest } from './was-this-us';

const FOR_REPLY: Record<SignatureAnswer['verdict'], (answer: SignatureAnswer) => string> = {
  ours: () => 'We checked the signature of the request in your log. It was ours.',
  replayed: () =>
    'We checked the signature of the request in your log. We made it, but for another host or time, so someone else has copied and replayed it.',
  'not-ours': () =>
    'We checked the signature of the request in your log. It was not ours: someone else is using our name.',
  'cannot-tell': ({ missing }) =>
    `We could not tell whether the request in your log was ours. Please send us ${missing.join(' and ').replace('its log', 'your log')}.`,
};

export class SignatureChecks {
  constructor(
    private readonly identities: Identities,
    private readonly crawls: Crawls,
    private readonly cases: Cases,
  ) {}

  check(logged: LoggedRequest, caseId?: number): SignatureAnswer {
    const { keys } = this.identities;
    const identities = [
      this.identities.get() ?? [],
      this.crawls.all().map(({ identity }) => identity),
    ].flat();
    const domains = caseId === undefined ? [] : this.cases.get(caseId).domains;
    const likelyHosts = domains.flatMap((domain) => [domain, `www.${domain}`]);
    const answer = wasThisUs(
      { ...logged, likelyHosts },
      {
        keys: [...keys.census.records(), ...keys.agent.records()],
        agentOrigins: [
          ...new Set(
            identities.flatMap((identity) => [identity.signatureAgent, agentOf(identity, {}).origin]),
          ),
        ],
      },
    );
    if (caseId !== undefined) {
      const text = `Checked a signature. ${SIGNATURE_VERDICTS[answer.verdict]}: ${answer.explanation}`;
      this.cases.record(caseId, {
        action: 'signature-checked',
        text,
        forReply: FOR_REPLY[answer.verdict](answer),
      });
    }
    return answer;
  }
}
