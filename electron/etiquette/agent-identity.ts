import { createHmac, randomUUID, sign } from 'node:crypto';
import { SignJWT } from 'jose';
import { agentOf, type Agent } from '../identity/agent';
import type { Header } from '../../shared/probes/trace';
import type { AgentSettings, AuditSeal, Scope } from '../../shared/visits/visits';
import type { Identities } from '../identity/identities';
import type { KeyRecord } from '../identity/key-ring';
import type { SigningKey } from '../identity/keys';
import { freshStamp, signRequest } from '../identity/web-bot-auth';

const TOKEN_LIFETIME = '5m';

/** How one visit names itself, and whom it acts for. */
export class AgentIdentity {
  readonly agent: Agent;
  private readonly key: SigningKey & KeyRecord;
  private readonly tokenKey: SigningKey;
  private readonly userId: string;
  private readonly tenant: string;
  private readonly session = `s_${randomUUID()}`;
  private readonly grantedAt = new Date().toISOString();

  constructor(identities: Identities, settings: AgentSettings, user: string) {
    this.agent = agentOf(identities.require(), settings);
    this.key = identities.keys.agent.forSigning();
    this.tokenKey = identities.keys['agent-id'].forSigning();
    // Keyed by the oldest key's secret, so that a pseudonym outlasts rotations and cannot be guessed from a name.
    const secret =
      identities.keys.agent.records().findLast(({ hasSigned }) => hasSigned !== false)?.nonceSecret ?? '';
    const pseudonym = (text: string): string =>
      createHmac('sha256', secret).update(text).digest('hex').slice(0, 24);
    this.userId = `u_${pseudonym(`user ${user}`)}`;
    this.tenant = `t_${pseudonym('tenant')}`;
  }

  /** For every request. */
  headersFor(url: URL, browserUserAgent: string): Header[] {
    const { suffix, origin, signatureForm } = this.agent;
    return [
      ['User-Agent', `${browserUserAgent} ${suffix}`],
      ...signRequest(
        url.host,
        this.key,
        { origin, form: signatureForm },
        freshStamp(url.host, this.key.nonceSecret),
      ),
    ];
  }

  /** Only for origins that the visit navigates to. The token is self-issued. */
  async provenanceFor(url: URL, scopes: ReadonlySet<Scope>): Promise<Header[]> {
    const { name, version, origin, owner } = this.agent;
    const granted = [...scopes].map((scope) => `web:${scope}`);
    const token = await new SignJWT({
      agent_id: name,
      agent_name: name,
      agent_version: version,
      owner_id: this.tenant,
      owner_type: 'org',
      owner_name: owner,
      verification_level: 0,
      capabilities: granted,
      delegation_chain: [
        {
          principal_type: 'user',
          principal_id: this.userId,
          granted_at: this.grantedAt,
          scopes: granted,
          evidence: 'local:consent',
        },
      ],
    })
      .setProtectedHeader({ alg: 'ES256', typ: 'AIT+jwt', kid: this.tokenKey.id })
      .setIssuer(origin)
      .setSubject(name)
      .setAudience(url.origin)
      .setJti(randomUUID())
      .setIssuedAt()
      .setExpirationTime(TOKEN_LIFETIME)
      .sign(this.tokenKey.privateKey);
    return [
      ['Acting-For', `user-id=${this.userId}; tenant=${this.tenant}; session=${this.session}`],
      ['AgentID', token],
    ];
  }

  /** For confirmations and the audit log's seal. */
  sign(text: string): AuditSeal {
    return {
      keyId: this.key.id,
      publicKey: this.key.publicJwk,
      signature: sign(null, Buffer.from(text), this.key.privateKey).toString('base64url'),
    };
  }

  get keyId(): string {
    return this.key.id;
  }
}
