// The steps from a unit's rows to the true cells: the cap, what each row adds to each part, and the totals.
import { LaplaceError } from '../base/errors.js'
import { limitsOf } from '../tables/bounding/protection.js'
import type { Part, RowSql } from '../tables/measures/measure.js'
import type { Plan } from '../tables/plan/plan.js'
import type { Table } from '../tables/plan/table.js'
import { keepCells, keepRows, namesOf, type UnitRows } from './caps.js'
import { codeIn, hasKeysFor } from './cells.js'
import type { Label } from './dialect.js'
import { keyDialectOf } from './key-dialects.js'
import { carried, doubleLiteral, firstOf } from './syntax.js'

/** Past this, an engine takes far longer to plan the query than to run it. */
const MOST_TOTALS = 1000

/** What to group the kept rows by, and to add up in each group. */
export interface Aggregates {
  /** Each once: 1, the count, and at least one sum. */
  readonly sums: readonly string[]
  /** The points that quantiles group by. */
  readonly points: readonly Label[]
  /** Which of the sums holds each part, or which of the points. */
  readonly columnOf: ReadonlyMap<Part, number>
}

/** Adds the steps that cap the rows, and those that work out their amounts. */
export function capAndMeasure(plan: Plan, given: UnitRows): Aggregates {
  const terms = new Terms(given)
  const amountOf = (table: Table, { amountSql, column }: Part): string | undefined =>
    amountSql?.(given.values[plan.valueColumns.indexOf(column as string)], rowSql(plan, table, terms))
  const parts = plan.tables.flatMap((table) => table.parts.map((part) => ({ table, part })))
  // A total over a whole cell must be taken before `maxPerCell` drops any of its rows.
  const early = new Map<Part, string>()
  for (const { table, part } of plan.protection.kind === 'maxCells' ? parts : []) {
    if (part.readsWholeCells) early.set(part, terms.define(amountOf(table, part) as string))
  }
  applyCap(plan, terms.flush())

  const written = parts.map(({ table, part }) => {
    const amount = early.get(part) ?? amountOf(table, part)
    if (amount === undefined) return 'count(*)'
    if (part.countsPoints) return terms.define(`CAST(${amount} AS bigint)`)
    if (!part.readsWholeCells) return `sum(${amount})`
    return `sum(${terms.define(firstOf([[`row_number() ${rowSql(plan, table, terms).overCell} = 1`, amount]]))})`
  })
  terms.flush()
  const points = [...new Set(written.filter((_, at) => parts[at].part.countsPoints))]
  const count = plan.protection.kind === 'counted' ? written[0] : 'count(*)'
  const sums = [...new Set(['1', count, ...written.filter((_, at) => !parts[at].part.countsPoints)])]
  if (sums.length - 2 + points.length > MOST_TOTALS) {
    const message =
      `This plan needs ${sums.length - 2 + points.length} different totals in one query, but the limit is ${MOST_TOTALS}: ` +
      'a mean takes two, and a variance three. Release it in memory, or as several reports.'
    throw new LaplaceError('LIMIT_EXCEEDED', message)
  }
  if (sums.length === 2) sums.push('0')
  return {
    sums,
    points: points.map((name) => ({ name, type: 'bigint' })),
    columnOf: new Map(parts.map(({ part }, at) => [part, (part.countsPoints ? points : sums).indexOf(written[at])])),
  }
}

function applyCap({ protection, pool }: Plan, rows: UnitRows): void {
  if (!('unit' in protection)) return
  const newSeed = (): bigint => (BigInt(pool.uint32() >>> 1) << 32n) | BigInt(pool.uint32())
  const { maxRows, maxCells } = limitsOf(protection)
  if (maxCells) keepCells(rows, maxCells, maxRows, newSeed())
  else if (Number.isFinite(maxRows)) keepRows(rows, maxRows, newSeed())
}

/** Columns that are added to the rows. Those that do not read each other share a step, so the query grows linearly. */
class Terms {
  #count = 0
  /** Those that no step has yet, by their expressions. A term's depth is above that of each one that it reads. */
  readonly #waiting = new Map<string, string>()
  readonly #depths = new Map<string, number>()

  constructor(public rows: UnitRows) {}

  define(expression: string): string {
    const known = this.#waiting.get(expression)
    if (known !== undefined) return known
    const name = `term_${this.#count++}`
    const read = Array.from(expression.matchAll(/\bterm_\d+/g), ([term]) => this.#depths.get(term) ?? -1)
    this.#depths.set(name, Math.max(-1, ...read) + 1)
    this.#waiting.set(expression, name)
    return name
  }

  /** Adds their steps, and gives the rows with them. */
  flush(): UnitRows {
    const { chain, unit, cell } = this.rows
    const values = [...this.rows.values]
    for (let depth = 0; ; depth++) {
      const terms = [...this.#waiting].filter(([, name]) => this.#depths.get(name) === depth)
      if (terms.length === 0) break
      const outputs = Object.fromEntries(terms.map(([expression, name]) => [name, expression]))
      chain.step(terms[0][1], { ...carried([...namesOf([...unit, ...cell]), ...values]), ...outputs })
      values.push(...Object.keys(outputs))
    }
    this.#waiting.clear()
    this.#depths.clear()
    this.rows = { ...this.rows, values }
    return this.rows
  }
}

function rowSql({ domain }: Plan, table: Table, terms: Terms): RowSql {
  const { dialect, unit, cell } = terms.rows
  // Without an order, DuckDB may work a total out from a second reading of the table, and join it to the first.
  const over = (group: readonly string[], order: string): string =>
    `OVER (PARTITION BY ${[...namesOf(unit), ...group].join(', ')} ORDER BY ${order} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`
  const keysOf = ({ sources, indices }: Table['axes'][number]): string[] => {
    const codes = sources.map((source) => codeIn(dialect, domain, cell, source))
    if (sources.length > 1 || indices === undefined) return codes
    const forNoKey = table.requires.includes(sources[0]) ? [-1] : []
    return [terms.define(keyDialectOf(dialect).integerAt([...forNoKey, ...indices[0]], codes[0]))]
  }
  return {
    double: doubleLiteral,
    wide: (double) => `CAST(CAST(${dialect.truncate(double)} AS bigint) AS ${dialect.wideInteger})`,
    truncate: dialect.truncate,
    quotient: dialect.quotient,
    define: (expression) => terms.define(expression),
    overUnit: over([], cell[0].name),
    overCell: over(namesOf(cell), terms.rows.values[0]),
    overTableCell: () => over(table.axes.flatMap(keysOf), cell[0].name),
    inTable: (value) =>
      table.requires.length === 0
        ? value
        : terms.define(firstOf([[hasKeysFor(dialect, domain, cell, [table]), value]])),
  }
}
