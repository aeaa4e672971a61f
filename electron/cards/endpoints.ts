import { isIP } from 'node:net';
import { arrayIn, objectIn, stringIn, type JsonObject } from '../../shared/basics/json';
import type { EndpointClass } from '../../shared/cards/analysis';
import type { CardShape } from '../../shared/census/outcomes';
import { isPublicName, normaliseName } from '../base/names';
import { registrableDomain } from '../base/public-suffix';
import { isPublicAddress } from '../net/address-guard';

export interface Endpoint {
  url: string;
  /** Null unless a stranger could call it. Equal keys are one endpoint. */
  reach: { host: string; key: string } | null;
}

const PLACEHOLDER = /(^|\.)example\.(com|org|net)$/;
const CALLABLE = /^(https|grpcs?):$/;
const HOST_AND_PORT = /^([^/:]+|\[[^/]+\]):\d+$/;

/** From the fields of the card's own version, in their order. */
export function endpointsIn(card: JsonObject, shape: CardShape): Endpoint[] {
  const entries =
    shape === 'card-v1'
      ? arrayIn(card.supportedInterfaces)
      : [{ url: card.url, transport: card.preferredTransport }, ...arrayIn(card.additionalInterfaces)];
  return entries.map(objectIn).flatMap((entry) => {
    const url = stringIn(entry.url)?.trim();
    return url ? { url, reach: reachOf(endpointUrl(url, entry.protocolBinding ?? entry.transport)) } : [];
  });
}

/** A gRPC interface may be a bare host and port. */
export function endpointUrl(text: string, binding: unknown): string {
  return stringIn(binding)?.toUpperCase() === 'GRPC' && HOST_AND_PORT.test(text) ? `grpc://${text}` : text;
}

const hostOf = ({ hostname }: URL): string => normaliseName(hostname.replace(/^\[|\]$/g, ''));

export function isPublicHost(url: URL): boolean {
  const host = hostOf(url);
  return isIP(host) ? isPublicAddress(host) : isPublicName(host) && !PLACEHOLDER.test(host);
}

function reachOf(text: string): Endpoint['reach'] {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !isPublicHost(url) || !CALLABLE.test(url.protocol)) return null;
  const host = hostOf(url);
  return { host, key: [url.protocol, host, url.port, url.pathname.replace(/\/$/, '')].join(' ') };
}

export function endpointClassOf(endpoints: readonly Endpoint[], domain: string): EndpointClass {
  const sites = endpoints.flatMap(({ reach }) => (reach ? registrableDomain(reach.host) : []));
  if (sites.length > 0) return sites.includes(registrableDomain(domain)) ? 'own' : 'other';
  return endpoints.length > 0 ? 'notPublic' : 'none';
}
