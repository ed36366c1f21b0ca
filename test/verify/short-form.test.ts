import { expect, test } from 'vitest'
import { checksOf } from './checks.js'

// The checks of fit and of ε draw real entropy. Each has a false-alarm rate of about 1e-9.
test.each(checksOf('short').map(({ name, run }) => [name, run]))('%s', (_name, run) => {
  const { passed, found } = run()
  expect(passed, found).toBe(true)
})
