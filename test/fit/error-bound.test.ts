import { expect, test } from 'vitest'
import { linearErrorBound } from '../../src/fit/error-bound.js'

/** The law of Σ cᵢKᵢ, for coefficients in tenths, by convolution. What lies past 40 scales is left out. */
function lawOf(terms) {
  let law = new Map([[0, 1]])
  for (const [tenths, scale] of terms) {
    const [q, next] = [Math.exp(-1 / scale), new Map()]
    for (let k = -Math.ceil(40 * scale); k <= 40 * scale; k++) {
      const chance = ((1 - q) / (1 + q)) * q ** Math.abs(k)
      for (const [sum, before] of law) next.set(sum + k * tenths, (next.get(sum + k * tenths) ?? 0) + before * chance)
    }
    law = next
  }
  return law
}

// biome-ignore format: one case a line
test.for([
  { name: 'one term', terms: [[10, 3]], slack: 1.2 },
  { name: 'a main term', terms: [[9, 2], [2, 2], [-1, 4], [1, 2]], slack: 1.15 },
  { name: 'many alike', terms: new Array(12).fill([2, 1.5]), slack: 1.55 },
  { name: 'two alike', terms: [[5, 2], [-5, 2]], slack: 1.7 },
  { name: 'noise that is mostly 0', terms: [[7, 0.2], [3, 0.3]], slack: 3 },
])('the bound holds on the exact law, and is not far above it: $name', ({ terms, slack }) => {
  const law = [...lawOf(terms)]
  const scales = terms.map(([tenths, scale]) => Math.abs(tenths / 10) * scale)
  const error = {
    variance: law.reduce((sum, [tenths, chance]) => sum + (tenths / 10) ** 2 * chance, 0),
    squaredScales: scales.reduce((sum, scale) => sum + scale ** 2, 0),
    largestScale: Math.max(...scales),
    main: { coefficient: terms[0][0] / 10, scale: terms[0][1] },
  }
  const beyond = (bound) => law.reduce((sum, [tenths, chance]) => sum + (Math.abs(tenths) > 10 * bound ? chance : 0), 0)
  for (const beta of [0.5, 0.05, 1e-3, 1e-8]) {
    expect(beyond(linearErrorBound(error, beta, 1))).toBeLessThanOrEqual(beta)
    expect(beyond(linearErrorBound(error, beta, 50))).toBeLessThanOrEqual(beta / 50)
  }
  expect(beyond(linearErrorBound(error, 0.05, 1) / slack)).toBeGreaterThan(0.05)
})
