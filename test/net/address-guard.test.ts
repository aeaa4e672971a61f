import { expect, test } from 'vitest';
import { lacksRoute } from '../../electron/net/tls/connect';
import { networkOf, addressGuard } from '../../electron/net/address-guard';

// The guard is a pure function. None of these addresses is connected to.
test.each([
  '0.0.0.0',
  '10.1.2.3',
  '100.64.0.1',
  '127.0.0.1',
  '169.254.1.1',
  '172.16.0.1',
  '192.0.0.8',
  '192.0.2.1',
  '192.168.1.1',
  '198.18.0.1',
  '224.0.0.1',
  '240.0.0.1',
  '255.255.255.255',
  '::',
  '::1',
  '::ffff:127.0.0.1',
  '::7f00:1',
  '64:ff9b::a00:1',
  'fc00::1',
  'fe80::1',
  'fec0::1',
  'ff02::1',
  '2001:db8::1',
  '2002:7f00:1::',
])('%s is barred', (address) => {
  expect(addressGuard([])(address)).toBe(false);
});

test.each(['93.184.216.34', '172.32.0.1', '2a00:1450::1', '64:ff9b::5db8:d822'])(
  '%s is public',
  (address) => {
    expect(addressGuard([])(address)).toBe(true);
  },
);

test('an allowed network opens only itself', () => {
  expect(['127.0.0.3', '127.0.0.4', '::1', 'fc00::1'].map(addressGuard(['127.0.0.0/30', '::1/128']))).toEqual(
    [true, false, true, false],
  );
});

test.each([
  ['104.21.3.4', '104.21.200.9', true],
  ['104.21.3.4', '104.22.3.4', false],
  ['2606:4700::1', '2606:4700:10::6816:1', true],
  ['2606:4700::1', '2606:4701::1', false],
  ['64:ff9b::6815:304', '104.21.0.1', true],
])('%s and %s are in one network: %s', (one, other, expected) => {
  expect(networkOf(one) === networkOf(other)).toBe(expected);
});

test.each([
  ['2606:4700::1', 'EHOSTUNREACH', true],
  ['104.21.3.4', 'EHOSTUNREACH', false],
  ['104.21.3.4', 'ENETUNREACH', true],
])('%s with %s lacks a local route: %s', (address, code, expected) => {
  expect(lacksRoute(address, code)).toBe(expected);
});
