import fc from 'fast-check';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { CardOverview } from '../../renderer/screens/cards/CardOverview';
import { FACTS, readFacts } from '../../shared/cards/cards';
import { shapeOf } from '../../shared/cards/declarations';

const declaredFacts = (json, shape) =>
  readFacts({ json, shape, path: '/', finalUrl: 'https://a.demo/', status: 200, header: () => [] });

test.each([
  [{ supportedInterfaces: [], url: 'u', protocolVersion: '0.3' }, 'card-v1'],
  [{ supportedInterfaces: {}, url: 'u', protocolVersion: '0.3' }, 'card-v0.3'],
  [{ url: '', preferredTransport: '' }, 'card-v0.3'],
  [{ url: 'u', protocolVersion: 0.3 }, 'object'],
  [{ url: 'u', protocolVersion: 0.3, name: 'n', skills: [] }, 'older-card'],
  [{ protocolVersion: '0.3' }, 'object'],
  [null, 'not-object'],
  [[], 'not-object'],
])('%j has the shape %s', (json, shape) => {
  expect(shapeOf(json)).toBe(shape);
});

test("reads either version's spelling of a security scheme in either shape", () => {
  const securitySchemes = {
    a: { type: 'http', scheme: 'Basic' },
    b: { httpAuthSecurityScheme: { scheme: 'BEARER' } },
    c: { type: 'mutualTLS' },
    d: { openIdConnectSecurityScheme: {} },
    e: { type: 'apiKey' },
    f: { apiKeySecurityScheme: {} },
    g: { type: 'x402' },
    h: { type: 'http' },
    i: 'junk',
  };
  for (const shape of ['card-v1', 'card-v0.3'] as const) {
    expect(declaredFacts({ securitySchemes }, shape).securitySchemes).toEqual([
      'api-key',
      'http',
      'http:basic',
      'http:bearer',
      'mtls',
      'openid-connect',
      'other',
    ]);
  }
});

test('reads bindings from the fields of its own shape', () => {
  const card = {
    supportedInterfaces: [
      { protocolBinding: 'JSONRPC', transport: 'ignored' },
      { transport: 'GRPC' },
      { protocolBinding: 'JSONRPC' },
      7,
    ],
    preferredTransport: 'jsonrpc',
    additionalInterfaces: [{ transport: 'HTTP+JSON' }],
  };
  expect(declaredFacts(card, 'card-v1').bindings).toEqual(['GRPC', 'JSONRPC']);
  expect(declaredFacts(card, 'card-v0.3').bindings).toEqual(['HTTP+JSON', 'jsonrpc']);
});

test('property: a field of any type gives well-formed facts, and moves no other fact', () => {
  const FACT_OF = {
    skills: 'skills',
    capabilities: 'capabilities',
    signatures: 'signed',
    securitySchemes: 'securitySchemes',
    supportedInterfaces: 'bindings',
    provider: 'provider',
  };
  const card = {
    skills: [{}],
    capabilities: { streaming: true },
    signatures: [{}],
    securitySchemes: { a: { type: 'oauth2' } },
    supportedInterfaces: [{ protocolBinding: 'GRPC' }],
    provider: { organization: 'Org' },
  };
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(FACT_OF)), fc.jsonValue(), (field, value) => {
      const facts = declaredFacts({ ...card, [field]: value }, 'card-v1');
      expect(facts).toEqual({ ...declaredFacts(card, 'card-v1'), [FACT_OF[field]]: facts[FACT_OF[field]] });
      expect(Number.isInteger(facts.skills)).toBe(true);
      expect(Object.values(facts.capabilities).filter((flag) => typeof flag !== 'boolean')).toEqual([]);
      for (const list of [facts.bindings, facts.securitySchemes])
        expect(list).toEqual([...new Set(list.map(String))].sort());
    }),
  );
});

test.each(FACTS)("no word of a site's own survives in the anonymous form of $key", ({ key, anonymous }) => {
  const own = 'zzqsecret';
  const json = {
    supportedInterfaces: [{ protocolBinding: own }],
    capabilities: { [own]: true },
    securitySchemes: { [own]: { type: 'http', scheme: own } },
    skills: [{ name: own }],
    provider: { organization: own },
  };
  const served = { shape: 'card-v1', path: '/', finalUrl: `https://${own}.demo/`, status: 200 };
  const kept = anonymous(readFacts({ json, ...served, header: () => [own] })[key]);
  expect(JSON.stringify(kept)).not.toContain(own);
  // An edition is built from removed cards too.
  expect(anonymous(kept)).toEqual(kept);
});

test("a hybrid card's overview shows the endpoint of its v1.0 interface, as its export does", () => {
  const json = { url: 'https://old.demo/', supportedInterfaces: [{ url: 'https://new.demo/' }] };
  const facts = declaredFacts(json, shapeOf(json));
  expect(renderToStaticMarkup(createElement(CardOverview, { facts, body: JSON.stringify(json) }))).toContain(
    '<dt>Endpoint</dt><dd>https://new.demo/</dd>',
  );
});
