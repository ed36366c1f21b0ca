// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings quote the source.
const MEMORY = 'test/noise-matrix/memory.test.ts'
const DUCKDB = 'test/noise-matrix/duckdb.test.ts'
const LARGE = 'test/tables/release/large-domain.test.ts'
const KEYS = 'test/tables/release/unknown-keys.test.ts'
const TABLES = 'test/tables/plan/report.test.ts'
const MEANING = 'test/tables/meaning.test.ts'
const CONSISTENT = 'test/tables/plan/consistent.test.ts'
const QUANTILE = 'test/tables/measures/quantile.test.ts'
const CUMULATIVE = 'test/tables/measures/cumulative.test.ts'
const NOISING = 'src/tables/release/noising.ts'
const PLAN = 'src/tables/plan/plan.ts'
const measure = (name) => `src/tables/measures/${name}.ts`
const SCALE = ': the noise.*wasm, no'
const WORST = ': a worst-case'

// biome-ignore format: one fault a line
export const FAULTS = [
  ['no noise on sums over unknown keys', measure('grid'), 'this.#sampler.noiseArray(noisy', 'if (!cells) this.#sampler.noiseArray(noisy', MEMORY, `clipped sum, unknown keys, rowIsUnit${SCALE}`],
  ['no noise on counts over a large domain', NOISING, 'truth.totalsOf(count).noise(cells), least', 'gather(truth.totalsOf(count).values, cells), least', MEMORY, `count, too many keys to list, rowIsUnit${SCALE}`],
  ['half the noise on long sums', measure('grid'), 'Math.max(released,', 'Math.max((released + Number(this.sums.get(cell)) * step) / 2,', MEMORY, `clipped sum, public keys, rowIsUnit${SCALE}`],
  ['half the scale on the count that picks keys', PLAN, "shareOf(request, '', 1)", "shareOf(request, '', 2)", MEMORY, 'clipped sum, unknown keys, rowIsUnit: keys just under.*wasm, no'],
  ['no clipping', measure('sum'), 'clipped(values[row], clip)', 'values[row]', MEMORY, `clipped sum, public keys, rowIsUnit${WORST}`],
  ['no clipping in SQL', measure('measure'), 'withinSql(value, sql.double(lower),', "withinSql(value, '-99',", DUCKDB, `clipped sum, public keys.*${WORST}`],
  ['no scaling to maxTotal', measure('scaled-sum'), 'roundedTotal <= mostSteps', 'true', MEMORY, `maxTotal sum, public keys, no cap${WORST}`],
  ['no clipping of a total', measure('cell-total-sum'), 'clipped(total, bounds)', 'total', MEMORY, `cellTotal sum, public keys.*${WORST}`],
  ['a total counted once a row in SQL', 'src/sql/amounts.ts', '.overCell} = 1`', '.overCell} >= 1`', DUCKDB, `cellTotal sum, public keys.*${WORST}`],
  ['half the scale on a mean', measure('shares'), 'mostRowsOf(share.protection)', 'mostRowsOf(share.protection) / 2', MEMORY, `report mean, public keys, rowIsUnit${SCALE}`],
  ['a row that adds too much to a mean', measure('mean'), 'WHOLE - high(t)', 'WHOLE', MEMORY, `report mean, public keys, rowIsUnit${WORST}`],
  ['a row that adds too much to a variance', measure('variance'), 'WHOLE - square(1 - t) - square(t)', 'WHOLE - square(t)', MEMORY, `report variance, public keys, rowIsUnit${WORST}`],
  ['half the scale on a quantile', measure('quantile-exponential'), 'divideDown(epsilon, 2)', 'epsilon', MEMORY, 'report quantile, public keys, rowIsUnit: the wrong value.*wasm, no'],
  ['a quantile that keeps every proposal', 'src/exact/run-selection.ts', 'distance.mantissa === 0n', 'true', QUANTILE, 'each point is picked'],
  ['no empty cell shown in a large domain', 'src/tables/release/empty-cells.ts', '|| !isKept()', '|| true', LARGE, 'the first and the last'],
  ['marks that are not thinned', 'src/tables/release/empty-cells.ts', ' || !isKept()', '', LARGE, 'at scale 1 and from 1,'],
  ['a threshold one lower', NOISING, 'positionsAtLeast(counts, threshold)', 'positionsAtLeast(counts, threshold - 1)', MEMORY, 'count, unknown keys, rowIsUnit: keys just under.*wasm, no'],
  ["a fine table's threshold on a coarser one", 'src/tables/plan/threshold.ts', ' && !isCoarser', '', TABLES, 'δ is divided'],
  ['all of δ for each table', PLAN, ': delta, selecting.length)', ': delta, 1)', TABLES, 'δ is divided'],
  ['no share of ε set aside for an added count', PLAN, 'weight), addedCounts)', 'weight), 0)', TABLES, 'shares follow'],
  ['δ not shrunk for a budget', PLAN, 'shrunkForBudget(delta)', 'delta', MEMORY, 'count, unknown keys, rowIsUnit: a budget shrinks'],
  ['no charge', NOISING, 'budget?.[CHARGE](epsilon, delta)', '', MEMORY, 'count, public keys, rowIsUnit: the budget is charged'],
  ['no charge from SQL', NOISING, '(): void => charge(plan)', '(): void => {}', DUCKDB, 'report count, public keys.*: the budget is charged'],
  ['keys in order of arrival', 'src/tables/release/key-order.ts', '  return order\n', '  return order.sort()\n', MEMORY, 'count, unknown keys, rowIsUnit: keys come in sorted'],
  ['keys sorted by their low 11 bits', 'src/tables/release/key-order.ts', 'most >= 2 ** shift', 'shift === 0', KEYS, 'sorted order'],
  ['no noise on a second count over unknown keys', NOISING, 'truth.totalsOf(part).noise(chosen)', "part.name === 'count' ? gather(truth.totalsOf(part).values, chosen) : truth.totalsOf(part).noise(chosen)", MEMORY, `report second count, unknown keys, rowIsUnit${SCALE}`],
  ['a part of a tuple not taken for coarser', PLAN, 'keyColumnsOf(request.domain).length < keyColumnsOf(domain).length', 'request.axes.length < domain.dimensions.length', TABLES, 'a part of each tuple'],
  ['a distinct count of rows', measure('distinct'), 'Number(isFirst)', '1', MEMORY, `report distinct, public keys, maxCells${WORST}`],
  ['a distinct count of crossed cells in SQL', measure('distinct'), 'sql.overTableCell()', "sql.overCell.replace('undefined', 'unit')", 'test/sql/report.test.ts', 'distinct counts each'],
  ['half the scale on a distinct count', measure('distinct'), ': rows), epsilon)', ': rows) / 2, epsilon)', MEMORY, `report distinct, public keys, maxCells${SCALE}`],
  ["one key's threshold for a distinct count", 'src/tables/plan/threshold.ts', 'maxCells: count.sensitivity', 'maxCells: 1', MEMORY, 'report distinct, unknown keys, maxCells: keys just under.*wasm, no'],
  ["a cell's total clipped in pieces around a missing value", 'src/tables/tally/table-rows.ts', 'crossed[count] = rows.crossed[row]', 'crossed[count] = row', MEANING, 'cellTotal'],
  ["one level's noise on a tall tree", measure('noisy-tree'), 'countPart(share, false, tree.height)', 'countPart(share, false)', CUMULATIVE, 'every level'],
  ['no noise on a tree', measure('cumulative'), 'part.sampler.noiseArray(trees, trees)', '', MEMORY, `report cumulative, public keys, rowIsUnit${SCALE}`],
  ['no noise on the other cell of a running count', measure('cumulative'), 'other.sampler.noiseArray(others, others)', '{}', CUMULATIVE, 'every level'],
  ['no noise on pooled quantiles', measure('quantile-tree'), 'part.sampler.noiseArray(nodes, nodes)', '', MEMORY, 'report pooled quantile, public keys, rowIsUnit: the wrong value.*wasm, no'],
  ['no noise above the leaves of pooled quantiles', measure('quantile-tree'), 'noiseArray(nodes, nodes)', 'noiseArray(running, running)', 'test/tables/measures/pooled-quantiles.test.ts', 'every node'],
  ['twice the pool for quantiles', measure('quantile-tree'), 'addDown(total, share.epsilon)', 'addDown(total, 2 * share.epsilon)', MEMORY, 'report pooled quantile, public keys, rowIsUnit: the wrong value.*wasm, no'],
  ['twice the pool for consistent counts', 'src/tables/plan/consistent.ts', '{ ...share, epsilon: epsilons[at] }', '{ ...share, epsilon: 2 * epsilons[at] }', CONSISTENT, 'each draw has'],
]
