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

const when = { column: 'day', from: '2026-07-30', to: '2026-08-21' }
const OPTIONS_IN_VERSION_2 = {
  'days crossed with months': { by: { month: { ...when, time: 'month' }, day: { ...when, time: 'day' } }, ...rows },
  'hours in a zone with an old name': { by: { at: { column: 'day', time: 'hour', zone: 'BST' } }, ...rows },
  'cellTotal sum': { by, ...cells, sum: { ...clipped, clip: 'cellTotal' } },
  'mean by weekday': { by: { day: { time: 'weekday' } }, ...rows, mean: clipped },
  'a large domain': { by: { hour: { count: 2 ** 40 } }, rowIsUnit: true, hideBelow: 50 },
}
const measures = {
  mean: { kind: 'mean', ...clipped },
  people: { kind: 'count', weight: 3 },
  spread: { kind: 'variance', ...clipped },
  sum: { kind: 'sum', ...clipped },
  scaled: { kind: 'sum', ...scaled },
  ...Object.fromEntries([0.4, 0.45, 0.5, 0.55, 0.6].map((at) => [`at ${at}`, { kind: 'quantile', ...clipped, at }])),
}
const REPORTS = {
  'report of every measure': {
    dimensions: by,
    tables: { total: { by: [] }, shops: { by: ['shop'], measures } },
    ...rows,
  },
  'report of nested tables': {
    dimensions: { pairs },
    tables: { total: { by: [] }, shops: { by: ['shop'] }, pairs: { by: ['pairs'] } },
    rowIsUnit: true,
  },
  'report of unknown and hidden keys': {
    dimensions: { shop: 'unknown', hour: { count: 3 } },
    tables: {
      shops: { by: ['shop'], measures: { mean: measures.mean } },
      hours: { by: ['hour'], measures, hideBelow: 150 },
    },
    rowIsUnit: true,
    delta: 1e-6,
  },
  'report of days crossed with months': {
    dimensions: OPTIONS_IN_VERSION_2['days crossed with months'].by,
    tables: { days: { by: ['month', 'day'] } },
    ...cells,
  },
}

const withAndWithoutBudget = (all) =>
  Object.entries(all).flatMap(([name, options]) => [
    { name, options, hasBudget: false },
    { name: `${name}, with a budget`, options, hasBudget: true },
  ])

/** By the released commit that first wrote them. */
export const RELEASES = {
  '73838bb': withAndWithoutBudget(OPTIONS),
  de35df5: withAndWithoutBudget({ ...OPTIONS_IN_VERSION_2, ...REPORTS }),
}

export function release({ histogram, tabulate, privacyBudget }, { options, hasBudget }, entropy) {
  const budget = hasBudget ? privacyBudget({ epsilon: 5, delta: 1e-5 }) : undefined
  return (options.tables ? tabulate : histogram)({ epsilon: 2.3, ...options, budget, entropy })
    .add(RECORDS)
    .release()
}

/** The rows of a result as JSON, which has no bigints or dates of its own, and the error of each first cell. */
export function contentsOf(result) {
  const typed = (value) => `${typeof value} ${value instanceof Date ? value.toISOString() : value}`
  const rowsOf = (table) =>
    [...table.rows()].map((row) =>
      Object.keys(row)
        .sort()
        .map((name) => `${name}: ${typed(row[name])}`)
        .join(', '),
    )
  if (!result.tables) return { rows: rowsOf(result), values: [...result.values].join() }
  const tables = Object.values(result.tables)
  const errorOf = ({ rankError, interval }) => rankError?.({ beta: 0.05 }) ?? interval(0, { beta: 0.05 })
  return { rows: tables.flatMap(rowsOf), errors: tables.flatMap((table) => Object.values(table.measures).map(errorOf)) }
}
