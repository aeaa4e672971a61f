import { isIP } from 'node:net';
import { stringIn, type JsonObject } from '../../shared/basics/json';
import type { EndpointClass } from '../../shared/cards/analysis';
import { interfacesIn } from '../../shared/cards/declarations';
import type { CardShape } from '../../shared/census/outcomes';
import { isPublicName, normaliseName } from '../base/names';
import { hasKnownSuffix, registrableDomain } from '../base/public-suffix';
import { isPublicAddress } from '../net/address-guard';

export interface Endpoint {
  url: string;
  /** Null unless a stranger could call it. Equal keys are one endpoint. */
  reach: { host: string; key: string } | null;
}

const PLACEHOLDER = /(^|\.)example\.(com|org|net)$/;
const CALLABLE = /^(https|grpcs?):$/;
const HOST_AND_PORT = /^([^/:]+|\[[^/]+\]):\d+$/;

export function endpointsIn(card: JsonObject, shape: CardShape, isSimulated = false): Endpoint[] {
  return interfacesIn(card, shape).flatMap((entry) => {
    const url = stringIn(entry.url)?.trim();
    if (!url) return [];
    return { url, reach: reachOf(endpointUrl(url, entry.protocolBinding ?? entry.transport), isSimulated) };
  });
}

/** A gRPC interface may be a bare host and port. */
export function endpointUrl(text: string, binding: unknown): string {
  return stringIn(binding)?.toUpperCase() === 'GRPC' && HOST_AND_PORT.test(text) ? `grpc://${text}` : text;
}

const hostOf = ({ hostname }: URL): string => normaliseName(hostname.replace(/^\[|\]$/g, ''));

/** No real DNS has this top-level domain, so a card that was served from it came from a simulated web. */
export const isSimulatedName = (name: string): boolean => name.endsWith('.demo');

/** A name needs a real top-level domain. In a simulated web, that web's own also counts. */
export function isPublicHost(url: URL, isSimulated: boolean): boolean {
  const host = hostOf(url);
  if (isIP(host)) return isPublicAddress(host);
  return (
    isPublicName(host) &&
    !PLACEHOLDER.test(host) &&
    (hasKnownSuffix(host) || (isSimulated && isSimulatedName(host)))
  );
}

function reachOf(text: string, isSimulated: boolean): Endpoint['reach'] {
  const url = URL.parse(text);
  if (!url || !isPublicHost(url, isSimulated) || !CALLABLE.test(url.protocol)) return null;
  const host = hostOf(url);
  return { host, key: [url.protocol, host, url.port, url.pathname.replace(/\/$/, '')].join(' ') };
}

/** The registrable domains of the public ones. */
export function sitesOf(endpoints: readonly Endpoint[]): string[] {
  return endpoints.flatMap(({ reach }) => (reach ? registrableDomain(reach.host) : []));
}

export function endpointClassOf(endpoints: readonly Endpoint[], domain: string): EndpointClass {
  const sites = sitesOf(endpoints);
  if (sites.length > 0) return sites.includes(registrableDomain(domain)) ? 'own' : 'other';
  return endpoints.length > 0 ? 'notPublic' : 'none';
}
