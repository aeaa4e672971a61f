import { Problem } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { Identity, IdentityInput } from '../../shared/settings/settings';
import { isTooWide, networksIn } from '../base/networks';

/** The operator whose published method Canvass follows. */
const METHOD_AUTHOR = { token: 'emissarbot', host: /(^|\.)emissar\.ai$/ };

function refuse(message: string): never {
  throw new Problem('bad-input', message);
}

function httpsUrl(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (
    url?.protocol !== 'https:' ||
    url.username ||
    url.password ||
    /["\\]/.test(url.href) ||
    url.href.length > 300
  ) {
    refuse(`The ${what} ${quote(text)} must be a plain https:// address, such as https://example.org/bot.`);
  }
  return url;
}

/** Checks what the operator typed. All of it ends up in request headers. */
export function identityFrom(input: IdentityInput): Identity {
  const token = input.token.trim();
  const version = input.version.trim();
  const contact = input.contact?.trim() || null;
  if (!/^[A-Za-z_-]{1,64}$/.test(token)) {
    refuse(
      `The bot name ${quote(token)} must be letters, "_" and "-" only, as robots.txt requires, such as YourBotName.`,
    );
  }
  if (!/^[\w.+-]{1,32}$/.test(version))
    refuse(`The version ${quote(version)} must be letters, digits and dots, such as 1.0.`);
  const policy = httpsUrl(input.policyUrl.trim(), 'policy URL');
  if (token.toLowerCase() === METHOD_AUTHOR.token || METHOD_AUTHOR.host.test(policy.hostname)) {
    refuse("That is another operator's bot. Choose a bot name and a policy URL of your own.");
  }
  if (contact !== null && !/^[^\s@<>"]+@[^\s@<>"]+\.[^\s@<>"]+$/.test(contact))
    refuse(`The contact ${quote(contact)} is not an email address.`);
  const addresses = (input.addresses ?? []).filter(Boolean).flatMap((entry) => {
    const networks = networksIn(entry.trim());
    return networks.length > 0 && !networks.some(isTooWide)
      ? networks
      : refuse(`${quote(entry)} is not an IP address, or a range such as 192.0.2.0/24.`);
  });
  return {
    token,
    version,
    // A bracket would end the user agent's comment.
    policyUrl: policy.href.replaceAll('(', '%28').replaceAll(')', '%29'),
    signatureAgent: input.signatureAgent?.trim()
      ? httpsUrl(input.signatureAgent.trim(), 'key directory site').origin
      : policy.origin,
    signatureForm: input.signatureForm ?? 'string',
    contact,
    ...(addresses.length > 0 && { addresses: [...new Set(addresses)] }),
  };
}
