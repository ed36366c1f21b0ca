import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // No test is timed: the limit only ends a hang, even on a busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: '100%',
    // A worker runs many files, so that it loads and optimises the source once. A test must undo what it changes in the
    // process, and `vi.mock` cannot reach a module that an earlier file loaded.
    isolate: false,
    unstubEnvs: true,
    unstubGlobals: true,
  },
})
