const DOT = / ?[[({] ?(?:\.|dot) ?[\])}] ?|(?<=\w) dot (?=[a-z]{2,3}\b)/gi;
const AT = / ?[[({] ?(?:@|at) ?[\])}] ?/gi;
const LINK = /https?:\/\/[^\s<>"]{1,4000}/gi;
/** Gateways and click counters carry the true address inside their own: plain, percent-encoded, or as Proofpoint spells it. */
const INNER_LINK = /[/=_](https?(?::|%3a|%253a|-3a)[^&]*)/i;
/** Any other site with a link inside its own, as in a login's return address, may itself be what is meant. */
const GATEWAY =
  /^https?:\/\/([\w-]+\.)*(protection\.outlook|urldefense|proofpoint|secure-web\.cisco|cudasvc|trendmicro|sophos|google|facebook|linkedin|awstrack)\.(com|me)\//i;
const MOST_WRAPPINGS = 4;

function unwrapped(link: string, depth = 0): string {
  const inner = INNER_LINK.exec(link)?.[1];
  // Mimecast keeps only the host.
  if (!inner || depth === MOST_WRAPPINGS)
    return link.replace(/^https?:\/\/[^/]*mimecast[^?]*\?(?:.*&)?domain=([\w.-]+).*/i, 'https://$1/');
  const encoded = /^https?-/i.test(inner) ? inner.replaceAll('-', '%').replaceAll('_', '/') : inner;
  const decoded = encoded.replace(/%(?:25)?([2-7][0-9a-f])/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  const outer = GATEWAY.test(link) ? '' : `${link.slice(0, link.indexOf(inner))} `;
  return outer + unwrapped(decoded.replace(/__;.*/, '').replace(/^(https?):\/*/i, '$1://'), depth + 1);
}

/** Undoes what reports do to keep a name from being clicked, and what mail gateways do to links. */
export function undisguised(text: string): string {
  return text
    .replace(/\p{Cf}/gu, '')
    .replace(DOT, '.')
    .replace(AT, '@')
    .replace(/\bh(?:xx|tt)p(s?)(?:\[:\]\/\/|\[:\/\/\]|:\/\/)/gi, 'http$1://')
    .replace(LINK, (link) => unwrapped(link));
}
