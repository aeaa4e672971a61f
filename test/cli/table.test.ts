import { expect, test } from 'vitest';
import { clipped, table } from '../../electron/cli/terminal';

test('columns line up, and text is cut, by the width that it takes in a terminal', () => {
  expect(
    table(
      ['Name', 'N'],
      [
        ['旅行', '1'],
        ['cafe\u0301s', '2'],
      ],
    ).split('\n'),
  ).toEqual(['Name   N', '旅行   1', 'cafe\u0301s  2']);
  expect([clipped('旅行代理店', 5), clipped('👩‍💻👩‍💻', 4)]).toEqual(['旅行…', '👩‍💻👩‍💻']);
});
