import { defineConfig } from 'vitest/config'

// The cases read public data that is kept beside the repository, so their files are named for `npm test` to pass them by.
export default defineConfig({
  test: {
    include: ['test/real-files/*.cases.ts'],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: '100%',
    isolate: false,
  },
})
