import fc from 'fast-check';

fc.configureGlobal({ seed: 9309, numRuns: 300 });
