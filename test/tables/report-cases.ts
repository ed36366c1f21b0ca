import { tabulate } from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'

/** A report whose ε is so large that counts and quantiles get no noise, and the rest almost none. */
export function noiselessReport(options) {
  return tabulate({ epsilon: 1e10, entropy: insecureSeededEntropy(1), ...options })
}

/** One measure over `cells` cells that each hold the same values of x, one a unit. */
export function repeated(measure, values, cells, epsilon) {
  const key = new Int32Array(cells * values.length).map((_, row) => row % cells)
  const x = new Float64Array(key.length).map((_, row) => values[Math.floor(row / cells)])
  const tables = { cells: { by: ['key'], measures: { value: { column: 'x', ...measure } } } }
  const report = noiselessReport({ epsilon, rowIsUnit: true, dimensions: { key: { count: cells } }, tables })
  return report.add({ key, x }).release().tables.cells.measures.value
}

export const PLACES = {
  columns: ['state', 'county'],
  // biome-ignore format: one list
  tuples: [['VT', 'Essex'], ['NY', 'Kings'], ['VT', 'Orange'], ['NY', 'Essex']],
}
