// Every way to release. Each sensitivity is worked out here by hand, and never read from the code under test.
//
// A new way joins by adding a row here or in report-rows.ts:
//
//   name                      words by which a pattern picks its tests
//   epsilon                   one at which no part's scale is over 0.7 of what a row with an amount of 4 adds to it
//   options(cells, epsilon)   the options but for ε, δ, budget, back end and entropy, over the keys 0 to cells − 1
//   release(source, options)  makes the release from a source of engines.ts
//   read(result)              its noisy numbers, as [key, { part: number }] in the order released
//   parts                     { part: { kind, sensitivity, share, law(result) } }, where `share` is its part of ε
//                             Parts with `isJoint` share one sensitivity
//   choice                    for a value that is picked rather than noised: { at, sensitivity, rows, share, lower, upper },
//                             and the chance of the lower bound in a cell of `rowsEach`: chanceOfWrong(scale)
//   data(blocks)              if given, changes the records first
//   units                     blocks that are each one unit. The first must move every part by its whole sensitivity
//   showsEmpty                whether every cell with no rows is released
//   selection                 for unknown keys, the count that picks them: { sensitivity, share, spreads, threshold(result) }.
//                             A spread is [keys, rows on each], a worst way for a unit to hold keys alone
import { histogram } from '../../src/index.js'
import { releaseFromSql } from '../../src/sql/index.js'

const HUGE = 1e6
export const oneUnit = (keys, rowsEach, amount, visits = 1) => ({
  firstKey: 0,
  keys,
  rowsEach,
  amount,
  visits,
  isOneUnit: true,
})
const HEAVY = [oneUnit(8, 8, -HUGE), oneUnit(1, 9, HUGE)]

// `rows` is the most that one unit adds to all counts together.
// biome-ignore format: one cap a line
export const CAPS = {
  rowIsUnit: { options: { rowIsUnit: true }, rows: 1, spreads: [[1, 1]], units: [oneUnit(1, 1, -HUGE), oneUnit(1, 1, HUGE)] },
  maxContributions: { options: { unit: 'person', maxContributions: 3 }, rows: 3, spreads: [[1, 3], [3, 1]], units: HEAVY },
  maxCells: { options: { unit: 'person', maxCells: 3, maxPerCell: 2 }, rows: 6, spreads: [[3, 2]], units: HEAVY },
  'only maxCells': { options: { unit: 'person', maxCells: 3 }, rows: 3, units: HEAVY },
  'no cap': { options: { unit: 'person' }, rows: 1, units: HEAVY },
  'capped elsewhere': { options: { counted: { column: 'visits', sensitivity: 4 } }, rows: 4, units: [oneUnit(2, 1, 0, 2)] },
}
export const ROW_CAPS = ['rowIsUnit', 'maxContributions', 'maxCells']

const KEYS = {
  public: { isPublic: true, options: (count) => ({ by: { key: { count } } }) },
  'public hideBelow': { isPublic: true, options: (count) => ({ by: { key: { count } }, hideBelow: 0.5 }) },
  unknown: { options: () => ({ by: { key: 'unknown' } }) },
  'unknown hideBelow': { options: () => ({ by: { key: 'unknown' }, hideBelow: 0.5 }) },
  mixed: { options: () => ({ by: { side: ['a', 'b'], key: 'unknown' } }) },
}

// The lower bound is the larger, so that taking the upper one or the width for it shows.
export const clipped = { column: 'amount', lower: -5, upper: 4.5 }
const counts = (sensitivity, law = (result) => result.noise) => ({ kind: 'discrete', sensitivity, law })
const sums = (sensitivity, law = (result) => result.noise) => ({ kind: 'continuous', sensitivity, law })

const partOfMean = (rows) => ({ ...sums(rows, (result) => result.toJSON().partNoise.noise), isJoint: true })

/** The parts that were drawn, once the count and the sum of each row have been found to follow from them. */
function readMeans(result) {
  const [highs, lows] = result.toJSON().parts
  return Array.from(result.rows(), ({ key, count, sum }, at) => {
    const [high, low] = [highs[at], lows[at]]
    if (count !== high + low || sum !== 4.5 * high - 5 * low)
      throw new Error('A row does not follow from its noisy parts.')
    return [Number(key), { high, low }]
  })
}

// `halves` says whether ε is split in two: for a sum or a mean whose keys a count must pick.
const MEASURES = {
  count: { caps: ROW_CAPS, halves: () => false, parts: (rows) => ({ value: counts(rows) }) },
  counted: { caps: ['capped elsewhere'], halves: () => false, parts: (rows) => ({ value: counts(rows) }) },
  'clipped sum': {
    options: { sum: clipped },
    caps: ROW_CAPS,
    halves: (isPublic) => !isPublic,
    parts: (rows) => ({ value: sums(5 * rows) }),
  },
  'maxTotal sum': {
    options: { sum: { column: 'amount', maxTotal: 4.5 } },
    caps: [...ROW_CAPS, 'no cap'],
    halves: (isPublic) => !isPublic,
    parts: () => ({ value: sums(4.5) }),
  },
  'cellTotal sum': {
    options: { sum: { ...clipped, clip: 'cellTotal' } },
    caps: ['maxCells', 'only maxCells'],
    halves: (isPublic) => !isPublic,
    parts: () => ({ value: sums(5 * 3) }),
  },
  mean: {
    options: { mean: clipped },
    caps: ROW_CAPS,
    // At the largest scale nearly every mean is NaN, and so hidden.
    keys: ['public', 'unknown', 'mixed'],
    halves: (isPublic) => !isPublic,
    parts: (rows) => ({ high: partOfMean(rows), low: partOfMean(rows) }),
    read: readMeans,
  },
}

function releaseHistogram({ records, ...database }, options) {
  return records ? histogram(options).add(records).release() : releaseFromSql({ ...database, ...options })
}

export function histogramRow(measureName, keysName, capName) {
  const [measure, keys, cap] = [MEASURES[measureName], KEYS[keysName], CAPS[capName]]
  const share = measure.halves(keys.isPublic) ? 0.5 : 1
  const parts = Object.entries(measure.parts(cap.rows)).map(([name, part]) => [name, { ...part, share }])
  return {
    name: `${measureName}, ${keysName} keys, ${capName}`,
    epsilon: (1.8 * cap.rows) / share,
    options: (cells) => ({ ...measure.options, ...keys.options(cells), ...cap.options }),
    release: releaseHistogram,
    read: measure.read ?? ((result) => Array.from(result.rows(), ({ key, value }) => [Number(key), { value }])),
    parts: Object.fromEntries(parts),
    units: cap.units,
    showsEmpty: keysName === 'public',
    selection: keys.isPublic
      ? undefined
      : { sensitivity: cap.rows, share, spreads: cap.spreads, threshold: (result) => result.threshold },
  }
}

export const HISTOGRAM_ROWS = Object.entries(MEASURES).flatMap(([measure, { caps, keys: kinds = Object.keys(KEYS) }]) =>
  kinds.flatMap((keys) =>
    // Unknown keys need a cap on how many of them a unit holds.
    caps.filter((cap) => KEYS[keys].isPublic || CAPS[cap].spreads).map((cap) => histogramRow(measure, keys, cap)),
  ),
)
