import assert from 'node:assert/strict'

/** Judges what consumer/release.js gave. Every limit is ten standard errors or more: under 1e-20 by chance. */
export function checkRelease({ backend, shareOfZeros, meanSize, rows, refusal }) {
  assert.equal(backend, 'wasm')
  assert.equal(refusal, 'INVALID_VALUE')
  assert.ok(Math.abs(shareOfZeros - Math.tanh(0.5)) < 0.01, `The share of zeros is ${shareOfZeros}.`)
  assert.ok(Math.abs(meanSize - 1) < 0.02, `The mean size of the noise is ${meanSize}.`)
  assert.deepEqual(
    rows.map(({ pet, value }) => [pet, Math.round(value / 100) + 0]),
    [
      ['cat', 0],
      ['dog', 10],
    ],
  )
}
