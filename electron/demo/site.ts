import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';

export const SITE_ADDRESS = '127.0.0.1';
/** Permitted, but nothing listens there. */
export const CLOSED_ADDRESS = '127.0.0.2';
/** Outside the permitted network, so the address guard blocks it. */
export const BLOCKED_ADDRESS = '127.0.0.77';
export const PERMITTED_NETWORK = '127.0.0.0/29';

export interface Page {
  status: number;
  headers?: OutgoingHttpHeaders;
  body?: string | Buffer;
  delayMs?: number;
}

/** A function takes over the response, to misbehave with it. */
export type Reply = Page | ((response: ServerResponse, request: IncomingMessage) => void);

/** One host of a simulated web. */
export interface Site {
  dns?: string[] | 'nxdomain' | 'servfail' | 'refused' | 'silent';
  dnsMs?: number;
  tls?: 'hang' | 'wrong-name' | 'broken-chain' | 'expired';
  handshakeMs?: number;
  /** Hosts that share one certificate, as behind a CDN. */
  certificateHosts?: string[];
  /** Added to every page's own delay. */
  replyMs?: number;
  /** How long it keeps an idle connection, without saying so. */
  idleMs?: number;
  /** A path that gives nothing is a 404. */
  reply?: (path: string) => Reply | undefined;
}

/** A host that gives nothing does not exist. */
export type SiteDirectory = (host: string) => Site | undefined;

export function page(type: string, body: string | Buffer, headers?: OutgoingHttpHeaders): Page {
  return { status: 200, headers: { 'Content-Type': type, ...headers }, body };
}

export function jsonPage(value: unknown, headers?: OutgoingHttpHeaders): Page {
  return page('application/json', JSON.stringify(value), headers);
}

export function redirectTo(location: string, status = 301): Page {
  return { status, headers: { Location: location } };
}

export function after(ms: number | undefined, action: () => void): void {
  if (ms) setTimeout(action, ms).unref();
  else action();
}
