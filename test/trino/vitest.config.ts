import { defineConfig } from 'vitest/config'

// The cases need a server, so their file is named for `npm test` to pass it by.
export default defineConfig({
  test: { include: ['test/trino/cases.ts'], testTimeout: 300_000, hookTimeout: 300_000 },
})
