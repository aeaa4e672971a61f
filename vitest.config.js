import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const isLong = ({ moduleId }) => /tour|faults/.test(moduleId);

/** A fresh clone has no timings to sort by, and a long file that starts last runs alone. */
class LongFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((one, other) => isLong(other) - isLong(one));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/seed.ts'],
    // The limits only end a test that hangs. Many tests wait out the method's real five seconds.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    maxConcurrency: 12,
    sequence: { sequencer: LongFirst },
  },
});
