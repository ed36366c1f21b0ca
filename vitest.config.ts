import { defineConfig } from 'vitest/config'

export default defineConfig({
  // No test is timed: the limit only ends a hang, even on a busy machine.
  test: { include: ['test/**/*.test.ts'], testTimeout: 180_000, hookTimeout: 180_000, maxWorkers: '100%' },
})
