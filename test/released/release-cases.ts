// What the fixtures were made from. `record-releases.ts` runs it on the released commit, and the tests on today's code.
const DAYS = [new Date('2026-08-19'), new Date('2026-08-19T07:08:09.010Z')]
export const RECORDS = Array.from({ length: 900 }, (_, row) => ({
  user: row >> 1,
  shop: ['café', '東京', 'a"\n\u2028b'][row % 3],
  hour: row % 2,
  amount: (row % 11) - 2.5,
  visits: row % 4,
  id: 2n ** 64n + BigInt(row % 2),
  day: DAYS[row % 2],
  isNew: row % 5 === 0,
}))

const by = { shop: ['café', '東京', 'empty'] }
const unknown = { by: { shop: 'unknown' }, delta: 1e-6 }
const clipped = { column: 'amount', lower: -1, upper: 5.5 }
const scaled = { column: 'amount', maxTotal: 7 }
const rows = { unit: 'user', maxContributions: 3 }
const cells = { unit: 'user', maxCells: 2, maxPerCell: 3 }
const pairs = { columns: ['shop', 'hour'], tuples: [0, 1].map((hour) => ['café', hour]) }

const OPTIONS = {
  'count of rows': { by, rowIsUnit: true },
  'count under maxContributions': { by, ...rows },
  'count under maxCells': { by, ...cells },
  counted: { by, counted: { column: 'visits', sensitivity: 2.5 } },
  sum: { by, ...rows, sum: clipped },
  'maxTotal sum': { by, unit: 'user', sum: scaled },
  'maxTotal sum under a cap': { by, ...cells, sum: scaled },
  mean: { by, ...cells, mean: clipped },
  'one cell': { by: {}, rowIsUnit: true },
  'a count and edges': { by: { hour: { count: 2 }, amount: { edges: [-Infinity, 0.5, Infinity] } }, ...rows },
  tuples: { by: { pairs }, ...rows },
  'bigints, dates and booleans': { by: { id: [2n ** 64n, 1], day: DAYS, isNew: [true, false] }, ...rows },
  'count of rows over unknown keys': { ...unknown, rowIsUnit: true },
  'sum over unknown keys': { ...unknown, ...cells, sum: clipped },
  'maxTotal sum over unknown keys': { ...unknown, ...rows, sum: scaled },
  'mean over unknown keys': { ...unknown, ...rows, mean: clipped },
  'mixed keys': { ...unknown, by: { hour: { count: 2 }, shop: 'unknown' }, ...rows },
  'hideBelow over public keys': { by, ...rows, hideBelow: 50 },
  'hideBelow on a mean': { by: { amount: { edges: [-3, 0, 9] } }, ...rows, mean: clipped, hideBelow: 1 },
  'hideBelow over unknown keys': { ...unknown, by: { isNew: 'unknown' }, ...rows, hideBelow: 400 },
}

export const RELEASES = Object.entries(OPTIONS).flatMap(([name, options]) => [
  { name, options, hasBudget: false },
  { name: `${name}, with a budget`, options, hasBudget: true },
])

export function release({ histogram, privacyBudget }, { options, hasBudget }, entropy) {
  const budget = hasBudget ? privacyBudget({ epsilon: 5, delta: 1e-5 }) : undefined
  return histogram({ epsilon: 2.3, ...options, budget, entropy })
    .add(RECORDS)
    .release()
}

/** The rows and values of a result as JSON, which has no bigints, dates or NaN of its own. */
export function contentsOf(result) {
  const typed = (value) => `${typeof value} ${value instanceof Date ? value.toISOString() : value}`
  const rows = [...result.rows()].map((row) =>
    Object.keys(row)
      .sort()
      .map((name) => `${name}: ${typed(row[name])}`)
      .join(', '),
  )
  return { rows, values: [...result.values].join() }
}
