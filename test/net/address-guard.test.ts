import { expect, test } from 'vitest';
import { addressGuard } from '../../electron/net/address-guard';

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
