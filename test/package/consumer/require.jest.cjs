const { discreteLaplaceMechanism, histogram, LaplaceError } = require('laplace-dp')
const { insecureSeededEntropy } = require('laplace-dp/testing')

// Missing P(K = 0) by 0.01 is ten standard errors: under 1e-20 by chance.
const fitsLaw = (noise) => Math.abs(noise.filter((k) => k === 0).length / noise.length - Math.tanh(0.5)) < 0.01

test('the kernel noises arrays, at once and in slices', async () => {
  const counts = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1, backend: 'wasm' })
  expect(fitsLaw(counts.release(new Int32Array(2 ** 18)))).toBe(true)
  expect(fitsLaw(await counts.releaseAsync(new Int32Array(2 ** 18)))).toBe(true)
})

test('a histogram of text keys is released', () => {
  const pets = histogram({ epsilon: 1e9, by: { pet: ['cat', 'dög'] }, unit: 'owner', maxContributions: 1 })
  pets.add({ pet: ['dög', 'dög', 'dög'], owner: ['ann', 'ann', 'bö'] })
  expect([...pets.release().values]).toEqual([0, 2])
})

test('the entries share one error class', () => {
  expect(() => insecureSeededEntropy(Number.NaN)).toThrow(LaplaceError)
})
