import { expect, test } from 'vitest';
import { lookUp } from '../../electron/net/dns/find-route';

const answered = (answer) => ({ kind: 'answered', answer, lost: 0, ms: 10 });
const ENDS = {
  four: answered({ kind: 'addresses', addresses: ['192.0.2.1'] }),
  six: answered({ kind: 'addresses', addresses: ['2001:db8::1'] }),
  none: answered({ kind: 'no-data' }),
  denied: answered({ kind: 'no-such-name' }),
  failed: { kind: 'unanswered', asked: 5, code: 'ESERVFAIL' },
};

test.each([
  [4, 'four', 'six', ['192.0.2.1'], [4]],
  [4, 'none', 'six', ['2001:db8::1'], [4, 6]],
  [4, 'failed', 'six', ['2001:db8::1'], [4, 6]],
  [4, 'denied', 'six', 'no-address', [4]],
  [4, 'none', 'none', 'no-address', [4, 6]],
  [4, 'none', 'failed', 'unanswered', [4, 6]],
  [4, 'failed', 'none', 'unanswered', [4, 6]],
  [6, 'four', 'denied', ['192.0.2.1'], [6, 4]],
])('IPv%i first, with A %s and AAAA %s', async (family, a, aaaa, expected, expectedFamilies) => {
  const asked = [];
  const ask = async (question) => {
    asked.push(question.family);
    const end = ENDS[question.family === 4 ? a : aaaa];
    if (end.kind === 'unanswered') await Promise.resolve().then(question.onSlow);
    return end;
  };
  const found = await lookUp(ask, { name: 'a.demo', family, limitMs: 5_000, usesBoth: true });
  expect([found.addresses ?? found.kind, asked]).toEqual([expected, expectedFamilies]);
});

test('an answer that is overtaken by the other family joins later', async () => {
  let answer;
  const ask = async ({ family, onSlow }) => {
    if (family === 4) return ENDS.four;
    await Promise.resolve().then(onSlow);
    return new Promise((resolve) => (answer = resolve));
  };
  const found = await lookUp(ask, { name: 'a.demo', family: 6, limitMs: 5_000, usesBoth: true });
  const rest = found.rest();
  answer(ENDS.six);
  expect([found.addresses, await rest]).toEqual([['192.0.2.1'], ['2001:db8::1']]);
});
