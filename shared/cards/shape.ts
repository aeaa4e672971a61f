import { isObject } from '../basics/json';
import type { CardShape } from '../census/outcomes';

export type JsonShape = CardShape | 'older-card' | 'object' | 'not-object';

/** The method's structural test. It validates nothing. */
export function shapeOf(json: unknown): JsonShape {
  if (!isObject(json)) return 'not-object';
  if (Array.isArray(json.supportedInterfaces)) return 'card-v1';
  if (typeof json.url !== 'string') return 'object';
  if (typeof json.protocolVersion === 'string' || typeof json.preferredTransport === 'string')
    return 'card-v0.3';
  return typeof json.name === 'string' && Array.isArray(json.skills) ? 'older-card' : 'object';
}
