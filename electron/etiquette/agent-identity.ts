import { SignJWT } from 'jose';
import { randomUUID } from 'node:crypto';
import type { Header } from '../../shared/probes/trace';
import type { AgentSettings, OAuthGrant, Scope } from '../../shared/visits/visits';
import { agentDigest, agentOf, isInForce, reportUrl, type Agent, type Digest } from '../identity/agent';
import type { Identities } from '../identity/identities';
import type { KeyRecord } from '../identity/key-ring';
import type { SigningKey } from '../identity/keys';
import { signRequest } from '../identity/web-bot-auth';
import { SecretMask } from './audit/secret-mask';

const TOKEN_LIFETIME = '5m';

/** How one visit names itself, and whom it acts for. */
export class AgentIdentity {
  readonly agent: Agent;
  readonly digestOf: Digest;
  /** It signs the requests, the confirmations and the audit log's seal. */
  readonly key: SigningKey & KeyRecord;
  readonly mask = new SecretMask((value) => this.digestOf(`value ${this.session} ${value}`));
  private readonly grant: OAuthGrant | undefined;
  private readonly tokenKey: SigningKey;
  private readonly userId: string;
  private readonly tenant: string;
  private readonly session = `s_${randomUUID()}`;
  private readonly grantedAt = new Date().toISOString();

  constructor(identities: Identities, settings: AgentSettings, user: string) {
    this.agent = agentOf(identities.require(), settings);
    this.key = identities.keys.agent.forSigning();
    this.tokenKey = identities.keys['agent-id'].forSigning();
    this.grant = settings.grant?.user === user ? settings.grant : undefined;
    this.digestOf = agentDigest(identities.keys.agent);
    this.userId = `u_${this.digestOf(`user ${user}`).slice(0, 24)}`;
    this.tenant = `t_${this.digestOf('tenant').slice(0, 24)}`;
  }

  /** For every request. */
  headersFor(url: URL): Header[] {
    const { origin, signatureForm } = this.agent;
    return [
      ['Agent-Report', reportUrl(this.agent, this.digestOf, url.hostname)],
      ...signRequest(url.host, this.key, { origin, form: signatureForm }),
    ];
  }

  /** Only for origins that the visit navigates to. The token is self-issued. */
  async provenanceFor(url: URL, scopes: ReadonlySet<Scope>): Promise<Header[]> {
    const { name, version, origin, owner } = this.agent;
    const granted = [...scopes].map((scope) => `web:${scope}`);
    const delegation = { principal_type: 'user', principal_id: this.userId, granted_at: this.grantedAt };
    const token = await new SignJWT({
      agent_id: name,
      agent_name: name,
      agent_version: version,
      owner_id: this.tenant,
      owner_type: 'org',
      owner_name: owner,
      verification_level: 0,
      capabilities: granted,
      delegation_chain: [{ ...delegation, scopes: granted, ...this.evidenceFor(scopes) }],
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

  /** A grant is named only while it covers all that the visit may do. */
  private evidenceFor(scopes: ReadonlySet<Scope>): object {
    const { grant } = this;
    return grant && isInForce(grant) && (grant.scope === 'act' || !scopes.has('act'))
      ? { evidence: `oauth2:${grant.type}`, grant: { issuer: grant.issuer, id: grant.id } }
      : { evidence: 'local:consent' };
  }
}
