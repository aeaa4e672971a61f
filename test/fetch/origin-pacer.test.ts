import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OriginPacer } from '../../electron/fetch/origin-pacer';
import { manualClock } from '../support/clock';

test('property: a request waits a full interval after the last one written to its origin, and no longer', async () => {
  const requests = fc.array(
    fc.record({
      host: fc.constantFrom('a', 'b'),
      at: fc.nat(3_000),
      takesMs: fc.nat(300),
      isWritten: fc.boolean(),
    }),
    { minLength: 2, maxLength: 8 },
  );
  await fc.assert(
    fc.asyncProperty(requests, async (wanted) => {
      const clock = manualClock();
      const pacer = new OriginPacer(clock);
      const freeAt = { a: 0, b: 0 };
      const done = wanted.map(async ({ host, at, takesMs, isWritten }) => {
        await clock.sleep(at);
        const endTurn = await pacer.turn(host, 1_000);
        const lateBy = clock.now() - Math.max(at, freeAt[host]);
        await clock.sleep(takesMs);
        freeAt[host] = clock.now() + (isWritten ? 1_000 : 0);
        endTurn(isWritten);
        return lateBy;
      });
      await clock.advance(20_000);
      expect(await Promise.all(done)).toEqual(wanted.map(() => 0));
    }),
  );
});
