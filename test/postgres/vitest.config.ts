import { defineConfig } from 'vitest/config'

// The cases need a server, so their files are named for `npm test` to pass them by.
export default defineConfig({
  test: { include: ['test/postgres/*.cases.ts'], maxWorkers: '100%', testTimeout: 300_000, hookTimeout: 300_000 },
})
