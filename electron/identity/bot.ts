import type { Header } from '../../shared/probes/trace';
import { userAgentOf, type Identity } from '../../shared/settings/settings';
import { VERSION } from '../base/package-info';
import type { SigningKey } from './keys';
import { signRequest } from './web-bot-auth';

/** All that a thread needs to sign requests. */
export interface Credentials {
  identity: Identity;
  key: SigningKey & { nonceSecret: string };
}

const ACCEPT_ENCODING: Header = ['Accept-Encoding', 'gzip, br'];

/** Without credentials it is the unsigned bot, which may only probe. */
export function botOf(credentials: Credentials | null): {
  token: string;
  userAgent: string;
  headersFor: (host: string) => Header[];
} {
  if (!credentials) {
    const userAgent = `CanvassBot/${VERSION}`;
    return { token: 'CanvassBot', userAgent, headersFor: () => [['User-Agent', userAgent], ACCEPT_ENCODING] };
  }
  const { identity, key } = credentials;
  const userAgent = userAgentOf(identity);
  const agent = { origin: identity.signatureAgent, form: identity.signatureForm };
  return {
    token: identity.token,
    userAgent,
    headersFor: (host) => [['User-Agent', userAgent], ACCEPT_ENCODING, ...signRequest(host, key, agent)],
  };
}
