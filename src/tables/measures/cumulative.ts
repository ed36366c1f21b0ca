// Running counts along one dimension. Each line of cells along it has a noisy tree, which is fitted by least squares and
// then made never to fall. The cell for `other` is a plain count. A row is in one tree or in one such cell, and never in
// both, so each may take the whole ε.
import { describeSetting, listInWords } from '../../base/describe.js'
import { LaplaceError } from '../../base/errors.js'
import { newDoubles } from '../../base/growth.js'
import { conflict } from '../../base/options.js'
import { IsotonicFit } from '../../fit/isotonic.js'
import { type PublicDomain, strideOf } from '../keys/domain.js'
import { Counts, countPart } from './count.js'
import type { CellValues, Estimate, Measure, MeasureTerms, Method, Part, Share, Totals } from './measure.js'
import { type NoisyTree, noisyTree, treeFor } from './noisy-tree.js'

const MOST_CELLS = 2 ** 24

/** How a table's cells fall into lines. What is drawn is the nodes of each line, and then each line's `other`. */
interface Lines {
  readonly count: number
  /** The cells of a line, without `other`. */
  readonly bins: number
  readonly hasOther: boolean
  readonly cells: number
  cellAt(line: number, bin: number): number
  /** It is `bins` for the cell of `other`. */
  binOf(cell: number): number
}

export function readCumulative(
  path: string,
  { along }: { along?: unknown },
): Measure<MeasureTerms & { along: string }> {
  return {
    terms: { kind: 'cumulative', along: along as string },
    needs: 'rows',
    plan: (share) => plan(linesOf(path, along, share), share),
  }
}

function linesOf(path: string, along: unknown, { domain, picksRows }: Share): Lines {
  if (picksRows || !domain.isPublic) {
    throw conflict(`${path} is cumulative, so it needs every cell. Give its table public keys and no hideBelow.`)
  }
  const names = domain.dimensions.map(({ columns }) => (columns.length === 1 ? columns[0] : undefined))
  const axis = typeof along === 'string' ? names.indexOf(along) : -1
  if (axis < 0) {
    const usable = names.flatMap((name) => (name === undefined ? [] : JSON.stringify(name)))
    throw conflict(
      `${path}.along must name the dimension of its table to add up along, but it is ${describeSetting(along)}. ` +
        (usable.length > 0 ? `It may be ${listInWords(usable, 'or')}.` : 'The table needs one of a single column.') +
        (names.includes(undefined) ? ' Columns of tuples, and several parts of one calendar, have no one order.' : ''),
    )
  }
  if (domain.size > MOST_CELLS) {
    throw new LaplaceError('LIMIT_EXCEEDED', `${path} has ${domain.size} cells, but the limit is ${MOST_CELLS}.`)
  }
  return linesAlong(domain, axis)
}

function linesAlong(domain: PublicDomain, axis: number): Lines {
  const [{ size, other }, stride] = [domain.dimensions[axis], strideOf(domain, axis)]
  return {
    count: domain.size / size,
    bins: other === undefined ? size : size - 1,
    hasOther: other !== undefined,
    cells: domain.size,
    cellAt: (line, bin) => (Math.floor(line / stride) * size + bin) * stride + (line % stride),
    binOf: (cell) => Math.floor(cell / stride) % size,
  }
}

function plan(lines: Lines, share: Share): Method {
  const noisy = noisyTree(treeFor(lines.bins, share), share)
  const { tree, part } = noisy
  const other = countPart(share, false)
  const drawnSize = lines.count * (tree.nodes + Number(lines.hasOther))

  function newTotals(size: number): Totals {
    const counts = new Counts(part.sampler, size, false)
    return {
      prepare: (...given) => counts.prepare(...given),
      addTotal: (cell, total) => counts.addTotal(cell, total),
      noise: () => draw(lines, noisy, other, counts.values, newDoubles(drawnSize)),
    }
  }
  return {
    parts: [{ ...part, name: 'nodes', newTotals }],
    height: tree.height,
    noun: 'running count',
    drawnSize,
    estimate: ([drawn]) => estimate(lines, noisy, other, drawn),
    // Making a line monotone does not raise its largest error, and the value is then rounded to a whole number.
    errorBound({ beta, cells = 1 }) {
      const estimates = Math.min(cells, lines.count) * (lines.cells / lines.count)
      const bound = Math.floor(noisy.errorBound(undefined, beta, estimates) + 0.5)
      return lines.hasOther ? Math.max(bound, other.noise.errorBound({ beta, cells: estimates })) : bound
    },
    standardError(cell) {
      const bin = lines.binOf(cell)
      return Math.sqrt(bin < lines.bins ? tree.varianceAt(bin) * part.noise.variance : other.noise.variance)
    },
  }
}

function draw(
  lines: Lines,
  { tree, part }: NoisyTree,
  other: Part,
  counts: CellValues,
  drawn: Float64Array,
): Float64Array {
  const [trees, others] = [drawn.subarray(0, lines.count * tree.nodes), drawn.subarray(lines.count * tree.nodes)]
  for (let line = 0; line < lines.count; line++) {
    const nodes = trees.subarray(line * tree.nodes, (line + 1) * tree.nodes)
    for (let bin = 0; bin < lines.bins; bin++) nodes[bin] = counts[lines.cellAt(line, bin)]
    tree.addUp(nodes)
    if (lines.hasOther) others[line] = counts[lines.cellAt(line, lines.bins)]
  }
  part.sampler.noiseArray(trees, trees)
  if (lines.hasOther) other.sampler.noiseArray(others, others)
  return drawn
}

function estimate(lines: Lines, noisy: NoisyTree, other: Part, drawn: CellValues): Estimate {
  const { tree } = noisy
  const [values, unbiased] = [newDoubles(lines.cells), newDoubles(lines.cells)]
  const [nodes, isotonic] = [newDoubles(tree.nodes), new IsotonicFit(lines.bins)]
  for (let line = 0; line < lines.count; line++) {
    nodes.set(drawn.subarray(line * tree.nodes, (line + 1) * tree.nodes))
    tree.fit(nodes)
    for (let bin = 0; bin < lines.bins; bin++) unbiased[lines.cellAt(line, bin)] = nodes[bin]
    isotonic.apply(nodes.subarray(0, lines.bins))
    for (let bin = 0; bin < lines.bins; bin++) values[lines.cellAt(line, bin)] = Math.round(nodes[bin])
    if (!lines.hasOther) continue
    const cell = lines.cellAt(line, lines.bins)
    unbiased[cell] = drawn[lines.count * tree.nodes + line]
    values[cell] = Math.max(unbiased[cell], 0)
  }
  return {
    values,
    // The bound is on the least-squares value. The interval is widened to whole numbers, and to hold the released one.
    intervalAt(cell, { beta, cells = 1 }) {
      const bin = lines.binOf(cell)
      const error = bin < lines.bins ? noisy.errorBound(bin, beta, cells) : other.noise.errorBound({ beta, cells })
      return {
        lower: Math.min(Math.max(Math.floor(unbiased[cell] - error), 0), values[cell]),
        upper: Math.max(Math.ceil(unbiased[cell] + error), values[cell]),
      }
    },
  }
}
