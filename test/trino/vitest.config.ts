import { defineConfig } from 'vitest/config'

// The cases need a server, so their file is named for `npm test` to pass it by.
export default defineConfig({
  test: {
    include: ['test/trino/cases.ts'],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // A query spends much of its time waiting for the other node, or for the client's next request.
    sequence: { concurrent: true },
    maxConcurrency: 3,
  },
})
