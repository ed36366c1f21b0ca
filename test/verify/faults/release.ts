// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings quote the source.
const MEMORY = 'test/noise-matrix/memory.test.ts'
const DUCKDB = 'test/noise-matrix/duckdb.test.ts'
const LARGE = 'test/tables/release/large-domain.test.ts'
const TABLES = 'test/tables/report/tables.test.ts'
const QUANTILE = 'test/tables/measures/quantile.test.ts'
const NOISING = 'src/tables/release/noising.ts'
const PLAN = 'src/tables/plan/plan.ts'
const measure = (name) => `src/tables/measures/${name}.ts`
const SCALE = ': the noise.*wasm, no'
const WORST = ': a worst-case'

// biome-ignore format: one fault a line
export const FAULTS = [
  ['no noise on sums over unknown keys', measure('grid'), 'this.#sampler.noiseArray(noisy', 'if (!cells) this.#sampler.noiseArray(noisy', MEMORY, `clipped sum, unknown keys, rowIsUnit${SCALE}`],
  ['no noise on counts over a large domain', NOISING, 'values: truth.totalsOf(count).noise(cells)', 'values: select(truth.totalsOf(count).values, cells)', MEMORY, `count, too many keys to list, rowIsUnit${SCALE}`],
  ['half the noise on long sums', measure('grid'), 'Math.max(released,', 'Math.max((released + Number(this.sums.get(cell)) * step) / 2,', MEMORY, `clipped sum, public keys, rowIsUnit${SCALE}`],
  ['half the scale on the count that picks keys', PLAN, 'countPart(shareOf(1)', 'countPart(shareOf(2)', MEMORY, 'clipped sum, unknown keys, rowIsUnit: keys just under.*wasm, no'],
  ['no clipping', measure('sum'), 'clipped(values[row], clip)', 'values[row]', MEMORY, `clipped sum, public keys, rowIsUnit${WORST}`],
  ['no clipping in SQL', measure('measure'), 'greatest(${value}, ${sql.double(lower)})', 'greatest(${value}, -99)', DUCKDB, `clipped sum, public keys.*${WORST}`],
  ['no scaling to maxTotal', measure('scaled-sum'), 'roundedTotal <= mostSteps', 'true', MEMORY, `maxTotal sum, public keys, no cap${WORST}`],
  ['no clipping of a total', measure('cell-total-sum'), 'clipped(total, bounds)', 'total', MEMORY, `cellTotal sum, public keys.*${WORST}`],
  ['a total counted once a row in SQL', measure('cell-total-sum'), '} = 1 THEN', '} >= 1 THEN', DUCKDB, `cellTotal sum, public keys.*${WORST}`],
  ['half the scale on a mean', measure('shares'), 'mostRowsOf(share.protection)', 'mostRowsOf(share.protection) / 2', MEMORY, `report mean, public keys, rowIsUnit${SCALE}`],
  ['a row that adds too much to a mean', measure('mean'), 'WHOLE - high(t)', 'WHOLE', MEMORY, `report mean, public keys, rowIsUnit${WORST}`],
  ['a row that adds too much to a variance', measure('variance'), 'WHOLE - square(1 - t) - square(t)', 'WHOLE - square(t)', MEMORY, `report variance, public keys, rowIsUnit${WORST}`],
  ['half the scale on a quantile', measure('quantile'), 'divideDown(epsilon, 2)', 'epsilon', MEMORY, 'report quantile, public keys, rowIsUnit: the wrong value.*wasm, no'],
  ['a quantile that keeps every proposal', 'src/exact/run-selection.ts', 'distance.mantissa === 0n', 'true', QUANTILE, 'each point is picked'],
  ['no empty cell shown in a large domain', 'src/tables/release/empty-cells.ts', '|| !isKept()', '|| true', LARGE, 'the first and the last'],
  ['marks that are not thinned', 'src/tables/release/empty-cells.ts', ' || !isKept()', '', LARGE, 'at scale 1 and from 1,'],
  ['a threshold one lower', NOISING, 'shownPositions(counts, threshold)', 'shownPositions(counts, threshold - 1)', MEMORY, 'count, unknown keys, rowIsUnit: keys just under.*wasm, no'],
  ["a fine table's threshold on a coarser one", 'src/tables/plan/threshold.ts', ' && !isCoarser', '', TABLES, 'δ is divided'],
  ['all of δ for each table', PLAN, ': delta, selecting.length)', ': delta, 1)', TABLES, 'δ is divided'],
  ['no share of ε set aside for an added count', PLAN, 'weight), addedCounts)', 'weight), 0)', TABLES, 'shares follow'],
  ['δ not shrunk for a budget', PLAN, 'shrunkForBudget(delta)', 'delta', MEMORY, 'count, unknown keys, rowIsUnit: a budget shrinks'],
  ['no charge', NOISING, 'budget?.[CHARGE](epsilon, delta)', '', MEMORY, 'count, public keys, rowIsUnit: the budget is charged'],
  ['no charge from SQL', NOISING, '  charge(plan)\n', '', DUCKDB, 'report count, public keys.*: the budget is charged'],
  ['keys in order of arrival', NOISING, 'inKeyOrder(truth, ', '(', MEMORY, 'count, unknown keys, rowIsUnit: keys come in sorted'],
]
