import { expect, test } from 'vitest';
import { isPublicName, nameIn } from '../../electron/base/names';

test.each([
  [' Example.COM. ', 'example.com'],
  ['bücher.de', 'xn--bcher-kva.de'],
  ['例え。テスト', 'xn--r8jz45g.xn--zckzah'],
  ['HTTP://User@WWW.Example.com:8080/a?b#c', 'www.example.com'],
  ['example.com/about', 'example.com'],
  ['sch.uk', 'sch.uk'],
  ['github.io', 'github.io'],
  ['1.unknown-tld', '1.unknown-tld'],
])('%s is the public name %s', (typed, name) => {
  expect([nameIn(typed), isPublicName(nameIn(typed))]).toEqual([name, true]);
});

test.each([
  '',
  'intranet',
  '127.0.0.1',
  '0x7f.1',
  '1.0x10',
  '[::1]',
  'https://127.0.0.1/',
  'a..com',
  'a.com..',
  '-a.com',
  'a-.com',
  '_a.com',
  'a b.com',
  'ex%61mple.com',
  'me@example.com',
  'bü?cher.de',
  'xn--.com',
  `${'a'.repeat(64)}.com`,
  `${'abc.'.repeat(63)}com`,
  ...'local localhost test invalid example internal onion arpa alt'
    .split(' ')
    .map((suffix) => `name.${suffix}`),
])('"%s" is not a public name', (typed) => {
  expect(isPublicName(nameIn(typed))).toBe(false);
});
