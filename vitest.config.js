import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const isLong = ({ moduleId }) => /tour|faults|shared-hosts/.test(moduleId);

/** A fresh clone has no timings to sort by, and a long file that starts last runs alone. */
class LongFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((one, other) => isLong(other) - isLong(one));
  }
}

const suite = (name, include, more) => ({ extends: true, test: { name, include, ...more } });

export default defineConfig({
  test: {
    projects: [
      suite('quick', ['test/**/*.test.ts'], {
        exclude: ['test/**/*.slow.test.ts', 'test/console/**', 'test/package/**'],
        // Loading the source once for each worker, and not for each file, saves half a minute.
        isolate: false,
      }),
      // End to end: a browser, a web server, or whole processes that are killed and starved in real time.
      suite('slow', ['test/**/*.slow.test.ts', 'test/console/*.test.ts']),
      suite('package', ['test/package/*.test.ts']),
    ],
    setupFiles: ['test/support/seed.ts'],
    // The limits only end a test that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    maxConcurrency: 12,
    sequence: { sequencer: LongFirst },
  },
});
