// Figures that other libraries pin in their own tests, and values of SciPy's distributions checked in 400 digits.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { discreteLaplace, discreteLaplaceMechanism, epsilonFor, laplace, laplaceMechanism } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { sharedFile } from './shared.js'

const METHODS = { logpdf: 'logPdf', logpmf: 'logPmf', ppf: 'quantile' }

function expectNear(actual, wanted, relative, absolute = 0) {
  expect(Math.abs(actual - wanted)).toBeLessThanOrEqual(relative * Math.abs(wanted) + absolute)
}

function checkValues(lawOf) {
  return ({ fn, scale, x, exact }) => expectNear(lawOf(scale)[METHODS[fn] ?? fn](x), exact, 1e-13, Number.MIN_VALUE)
}

/** Each of the two comparisons has a false-alarm rate of 1e-5, by the set's own z. */
function checkMoments(mechanismOf) {
  return ({ l0, linf, epsilon, x, exact, variance = exact }, { n, z }) => {
    const mechanism = mechanismOf({
      epsilon,
      sensitivity: l0 * linf,
      entropy: insecureSeededEntropy(`${x} ${epsilon}`),
    })
    expectNear(mechanism.noise.variance, variance, 1e-15)
    const errors = mechanism.release(new Float64Array(n).fill(x)).map((value) => value - x)
    const mean = errors.reduce((sum, error) => sum + error) / n
    const spread = errors.reduce((sum, error) => sum + (error - mean) ** 2, 0) / n
    expectNear(mean, 0, 0, z * Math.sqrt(variance / n))
    expectNear(spread, variance, z * Math.sqrt(5 / n))
  }
}

/** The δ that two samples show at this ε, in the worse direction. */
function observedDelta(first, second, epsilon) {
  let [least, most] = [Infinity, -Infinity]
  for (let index = 0; index < first.length; index++) {
    least = Math.min(least, first[index], second[index])
    most = Math.max(most, first[index], second[index])
  }
  const [a, b] = [first, second].map((sample) => {
    const counts = new Int32Array(most - least + 1)
    for (let index = 0; index < sample.length; index++) counts[sample[index] - least]++
    return counts
  })
  const excess = (x, y) => x.reduce((sum, count, at) => sum + Math.max(0, count - Math.exp(epsilon) * y[at]), 0)
  return Math.max(excess(a, b), excess(b, a)) / first.length
}

function expectMajority(mechanismOf, figure, votes, tolerance) {
  const { epsilon, max_partitions_contributed: sensitivity, count, neighbour_count: neighbour } = figure
  const entropy = insecureSeededEntropy(`${count} ${neighbour} ${epsilon}`)
  const mechanism = mechanismOf({ epsilon, sensitivity, entropy })
  const arrays = [count, neighbour].map(() => new Float64Array(figure.number_of_samples))
  let [passed, failed] = [0, 0]
  while (2 * Math.max(passed, failed) < votes) {
    for (const [side, out] of arrays.entries()) {
      mechanism.release(out.fill(side ? neighbour : count), { out })
      for (let index = 0; index < out.length; index++) out[index] = Math.floor(out[index] + 0.5)
    }
    if (observedDelta(...arrays, epsilon) < figure.delta + tolerance) passed++
    else failed++
  }
  expect(passed).toBeGreaterThan(failed)
}

/**
 * Rounded continuous noise meets the set's tolerances as they stand. Discrete noise reaches the ratio e^ε at every
 * output, the likeliest too, so sampling error alone takes up to a quarter of its votes past them: it is given twice the
 * tolerance. Either way at most 2 votes in 100 failed in trials, which puts false alarms below 1e-3 in all.
 */
function checkPrivacy(figure, { votes }) {
  expectMajority(laplaceMechanism, figure, votes, figure.delta_tolerance)
  expectMajority(discreteLaplaceMechanism, figure, 5, 2 * figure.delta_tolerance)
}

/** OpenDP's discrete accuracy is a real a with P(|K| ≥ a) = α. Ours is the integer m with P(|K| > m) ≤ α. */
function checkAccuracy({ scale, alpha: beta, accuracy, ...figure }) {
  if (scale !== undefined) {
    const halfStep = 2 ** (Math.floor(Math.log2(scale)) - 25)
    expectNear(laplace(scale).errorBound({ beta }), figure.continuous_accuracy + halfStep, 1e-15)
    expect(discreteLaplace(scale).errorBound({ beta })).toBe(figure.discrete_integer_bound)
    return
  }
  const scaleAt = (error, noise) => 1 / epsilonFor({ error, beta, sensitivity: 1, noise })
  expectNear(scaleAt(accuracy, 'continuous'), figure.continuous_scale, 1.1e-8)
  expectNear(scaleAt(accuracy - 1, 'discrete'), figure.discrete_scale, 1e-9)
}

const CHECKS = {
  google_quantile_go({ scale, p, want, exact }, { tolerance }) {
    expectNear(laplace(scale).quantile(p), exact, 1e-15)
    expectNear(laplace(scale).quantile(p), want, tolerance.rel)
  },
  google_cdf({ scale, y, want }, { tolerance }) {
    expectNear(laplace(scale).cdf(y), want, tolerance.rel)
    expectNear(laplace(scale).quantile(want), y, tolerance.rel)
  },
  google_moments_continuous: checkMoments(laplaceMechanism),
  google_moments_discrete: checkMoments(discreteLaplaceMechanism),
  google_count_dp: checkPrivacy,
  opendp_discrete_accuracy_doctest({ scale, alpha, want }) {
    expect(discreteLaplace(scale).errorBound({ beta: alpha })).toBe(Math.ceil(want) - 1)
  },
  opendp_accuracy_COMPUTED: checkAccuracy,
  diffprivlib_variance_discrete({ epsilon, exact }) {
    expectNear(discreteLaplaceMechanism({ epsilon, sensitivity: 1 }).noise.variance, exact, 1e-15)
  },
  scipy_laplace: checkValues(laplace),
  scipy_dlaplace: checkValues(discreteLaplace),
}

const readFigures = (context) => JSON.parse(readFileSync(sharedFile(context, 'reference-figures.json'), 'utf8'))

test.for(Object.keys(CHECKS))('reproduces %s', (name, context) => {
  const set = readFigures(context)[name]
  expect(set.cases.length).toBeGreaterThan(0)
  for (const figure of set.cases) CHECKS[name](figure, set)
})

test('leaves out no set', (context) => {
  expect(Object.keys(readFigures(context)).sort()).toEqual(['_about', ...Object.keys(CHECKS)].sort())
})
