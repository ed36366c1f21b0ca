// The rows of the matrix for `tabulate`, and for domains too large to list. rows.ts says what a row holds.
import { tabulate } from '../../src/index.js'
import { tabulateFromSql } from '../../src/sql/index.js'
import { CAPS, clipped, histogramRow, oneUnit, ROW_CAPS } from './rows.js'

function releaseReport({ records, ...database }, options) {
  return records ? tabulate(options).add(records).release() : tabulateFromSql({ ...database, ...options })
}

const tableOf = (result) => result.tables.keys
const lawOf = (result) => tableOf(result).measures.value.noise
const onePart = (kind, sensitivity) => ({ value: { kind, sensitivity, law: lawOf } })
const jointParts = (names, rows) =>
  Object.fromEntries(names.map((name) => [name, { kind: 'continuous', sensitivity: rows, law: lawOf, isJoint: true }]))

/** A median of two rows at the upper of two points misses if the noisy count below is the larger, or their total is at most 0. */
function chanceOfPooledMiss(scale) {
  const chance = (noise) => Math.tanh(0.5 / scale) * Math.exp(-Math.abs(noise) / scale)
  let total = 0
  for (let below = -60; below <= 60; below++) {
    for (let at = -60; at <= 60; at++) if (below >= at + 2 || below + at + 2 <= 0) total += chance(below) * chance(at)
  }
  return total
}

const count = { kind: 'count' }
const median = { kind: 'quantile', ...clipped, at: 0.5, step: 9.5 }
const counts = ({ rows }) => onePart('discrete', rows)
const cellsOf = ({ options, rows }) => options.maxCells ?? rows

// `beside` has the table's other measures, which come first. `bySide` gives the table a second dimension, in which all
// rows are on the last key, and `plan` changes the options.
const MEASURES = {
  'second count': { options: count, beside: { first: count }, keys: ['unknown'], parts: counts },
  distinct: {
    options: { kind: 'distinct' },
    parts: (cap) => onePart('discrete', cellsOf(cap)),
    cap: (cap) => ({
      rows: cellsOf(cap),
      spreads: [[cellsOf(cap), 1]],
      units: cap.rows > 1 ? [oneUnit(8, 1, 0), ...cap.units] : cap.units,
    }),
  },
  'count of other': { options: count, bySide: { keys: ['b'], other: 'Other' }, keys: ['public'], parts: counts },
  cumulative: { options: { kind: 'cumulative', along: 'side' }, bySide: ['b', 'a'], keys: ['public'], parts: counts },
  'consistent count': { options: count, plan: { consistent: true }, keys: ['public'], parts: counts },
  'pooled quantile': {
    options: { ...median, weight: 0.25 },
    beside: Object.fromEntries(['a', 'b', 'c'].map((name) => [name, { ...median, weight: 0.25 }])),
    keys: ['public'],
    parts: () => ({}),
    choice: ({ rows }) => ({
      at: 0.5,
      sensitivity: rows,
      rows,
      lower: -5,
      upper: 4.5,
      rowsEach: 2,
      chanceOfWrong: chanceOfPooledMiss,
    }),
  },
  count: { options: count, parts: counts },
  sum: { options: { kind: 'sum', ...clipped }, parts: ({ rows }) => onePart('continuous', 5 * rows) },
  'maxTotal sum': {
    options: { kind: 'sum', column: 'amount', maxTotal: 4.5 },
    parts: () => onePart('continuous', 4.5),
  },
  'cellTotal sum': {
    options: { kind: 'sum', ...clipped, clip: 'cellTotal' },
    caps: ['maxCells'],
    parts: () => onePart('continuous', 5 * 3),
  },
  mean: { options: { kind: 'mean', ...clipped }, parts: ({ rows }) => jointParts([0, 1], rows) },
  variance: { options: { kind: 'variance', ...clipped }, parts: ({ rows }) => jointParts([0, 1, 2], rows) },
  quantile: {
    // Its grid is the two bounds. A row moves a rank at 0.25 by at most 0.75.
    options: { kind: 'quantile', ...clipped, at: 0.25, step: 9.5 },
    parts: () => ({}),
    choice: ({ rows }) => ({
      at: 0.25,
      sensitivity: 0.75 * rows,
      rows,
      lower: -5,
      upper: 4.5,
      rowsEach: 12,
      chanceOfWrong: (scale) => 1 / (1 + Math.exp(3 / (2 * scale))),
    }),
  },
}

// The table under test is coarser than the dimensions, and shares ε with another: its measure has 1 part in 4 of it, or
// 1 in 5 beside another count that picks keys. δ is all its own.
function reportRow(measureName, keysName, capName) {
  const [measure, cap, isPublic] = [MEASURES[measureName], CAPS[capName], keysName === 'public']
  const share = isPublic || ['count', 'distinct'].includes(measureName) ? 1 / 4 : 1 / 5
  // In a coarser table, a unit may put all of its rows on one key.
  // biome-ignore format: two spreads
  const { rows, units, spreads } = measure.cap?.(cap) ?? { ...cap, spreads: [[1, cap.rows], [cap.rows, 1]] }
  const cellsEach = measure.bySide ? 2 : 1
  const parts = Object.entries(measure.parts(cap)).map(([name, part]) => [name, { ...part, share }])
  return {
    name: `report ${measureName}, ${keysName} keys, ${capName}`,
    epsilon: (0.9 * rows) / share,
    options: (count) => ({
      ...cap.options,
      ...measure.plan,
      dimensions: { side: measure.bySide ?? ['a', 'b'], key: isPublic ? { count } : 'unknown' },
      tables: {
        sides: { by: ['side'], measures: { count: { kind: 'count', weight: 3 } }, hideBelow: 0 },
        keys: {
          by: measure.bySide ? ['key', 'side'] : ['key'],
          measures: { ...measure.beside, value: measure.options },
        },
      },
    }),
    release: releaseReport,
    read(result) {
      const stored = result.toJSON().tables[1].measures.at(-1).parts
      const numbersAt = (row, at) =>
        stored?.length > 1 ? { ...stored.map((part) => part[at]) } : { value: stored?.[0][at] ?? row.value }
      return Array.from(tableOf(result).rows(), (row, at) => [Number(row.key), numbersAt(row, at)]).filter(
        (_, at) => (at + 1) % cellsEach === 0,
      )
    },
    parts: Object.fromEntries(parts),
    choice: measure.choice && { ...measure.choice(cap), share },
    units,
    showsEmpty: isPublic,
    selection: isPublic
      ? undefined
      : { sensitivity: rows, share, spreads, threshold: (result) => tableOf(result).threshold },
  }
}

/** Empty cells are shown too, at 14 scales, and twice the usual rows keep the full ones 22 scales above that. */
function largeDomainRow(measureName, capName) {
  const row = histogramRow(measureName, 'public hideBelow', capName)
  const { rows } = CAPS[capName]
  const amounts = measureName === 'counted' ? { visits: 2 } : {}
  return {
    ...row,
    name: `${measureName}, too many keys to list, ${capName}`,
    options: (cells, epsilon) => ({
      ...row.options(cells),
      by: { key: { count: 2 ** 28 + 1 } },
      hideBelow: (14 * rows) / epsilon,
    }),
    data: (blocks) =>
      blocks.map((block) => (block.isOneUnit ? block : { ...block, rowsEach: 2 * block.rowsEach, ...amounts })),
  }
}

export const REPORT_ROWS = [
  ...Object.entries(MEASURES).flatMap(([measure, { caps = ROW_CAPS, keys: kinds = ['public', 'unknown'] }]) =>
    kinds.flatMap((keys) => caps.map((cap) => reportRow(measure, keys, cap))),
  ),
  ...ROW_CAPS.map((cap) => largeDomainRow('count', cap)),
  largeDomainRow('counted', 'capped elsewhere'),
]
