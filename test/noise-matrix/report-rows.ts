// The rows of the matrix for `tabulate`, and for domains too large to list. rows.ts says what a row holds.
import { tabulate } from '../../src/index.js'
import { tabulateFromSql } from '../../src/sql/index.js'
import { CAPS, clipped, histogramRow, ROW_CAPS } from './rows.js'

function releaseReport({ records, ...database }, options) {
  return records ? tabulate(options).add(records).release() : tabulateFromSql({ ...database, ...options })
}

const tableOf = (result) => result.tables.keys
const lawOf = (result) => tableOf(result).measures.value.noise
const onePart = (kind, sensitivity) => ({ value: { kind, sensitivity, law: lawOf } })
const jointParts = (names, rows) =>
  Object.fromEntries(names.map((name) => [name, { kind: 'continuous', sensitivity: rows, law: lawOf, isJoint: true }]))

const MEASURES = {
  count: { options: { kind: 'count' }, parts: ({ rows }) => onePart('discrete', rows) },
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
    choice: ({ rows }) => ({ at: 0.25, sensitivity: 0.75 * rows, rows, lower: -5, upper: 4.5 }),
  },
}

// The table under test is coarser than the dimensions, and shares ε with another: its measure has 1 part in 4 of it, or
// 1 in 5 beside a count that is added to pick keys. δ is all its own.
function reportRow(measureName, keysName, capName) {
  const [measure, cap, isPublic] = [MEASURES[measureName], CAPS[capName], keysName === 'public']
  const isPickedByAddedCount = !isPublic && measureName !== 'count'
  const share = isPickedByAddedCount ? 1 / 5 : 1 / 4
  const parts = Object.entries(measure.parts(cap)).map(([name, part]) => [name, { ...part, share }])
  return {
    name: `report ${measureName}, ${keysName} keys, ${capName}`,
    epsilon: (0.9 * cap.rows) / share,
    options: (count) => ({
      ...cap.options,
      dimensions: { side: ['a', 'b'], key: isPublic ? { count } : 'unknown' },
      tables: {
        sides: { by: ['side'], measures: { count: { kind: 'count', weight: 3 } } },
        keys: { by: ['key'], measures: { value: measure.options } },
      },
    }),
    release: releaseReport,
    read(result) {
      const stored = result.toJSON().tables[1].measures[0].parts
      const numbersAt = (row, at) => (stored ? { ...stored.map((part) => part[at]) } : { value: row.value })
      return Array.from(tableOf(result).rows(), (row, at) => [Number(row.key), numbersAt(row, at)])
    },
    parts: Object.fromEntries(parts),
    choice: measure.choice && { ...measure.choice(cap), share },
    units: cap.units,
    showsEmpty: isPublic,
    selection: isPublic
      ? undefined
      : {
          sensitivity: cap.rows,
          share,
          // In a coarser table, a unit may put all of its rows on one key.
          // biome-ignore format: two spreads
          spreads: [[1, cap.rows], [cap.rows, 1]],
          threshold: (result) => tableOf(result).threshold,
        },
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
  ...Object.entries(MEASURES).flatMap(([measure, { caps = ROW_CAPS }]) =>
    ['public', 'unknown'].flatMap((keys) => caps.map((cap) => reportRow(measure, keys, cap))),
  ),
  ...ROW_CAPS.map((cap) => largeDomainRow('count', cap)),
  largeDomainRow('counted', 'capped elsewhere'),
]
