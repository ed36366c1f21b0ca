import type { NumberArray } from '../../base/arrays.js'
import type { DoubleMargins } from '../rungs/margins.js'
import { buildEdges, buildLogs, buildTable, EDGE_BYTES, LOG_ENTRIES } from '../rungs/table.js'
import type { Instance } from './instance.js'

type Build = (cells: NumberArray, margins: DoubleMargins) => void

/** A lookup table in a kernel's memory, which is built when it is first needed at a scale. */
export class LookupTable {
  readonly #cells: NumberArray
  readonly #build: Build
  readonly #dependsOnScale: boolean
  /** The scale that it holds, or 0. */
  #scale = 0

  constructor(cells: NumberArray, build: Build, dependsOnScale = true) {
    this.#cells = cells
    this.#build = build
    this.#dependsOnScale = dependsOnScale
  }

  prepare(margins: DoubleMargins): NumberArray {
    const scale = this.#dependsOnScale ? margins.scale : 1
    if (this.#scale !== scale) {
      // A stack overflow can interrupt the build, and a half-built table would add too little noise.
      this.#scale = 0
      this.#build(this.#cells, margins)
      this.#scale = scale
    }
    return this.#cells
  }

  erase(): void {
    if (this.#scale === 0) return
    this.#scale = 0
    this.#cells.fill(0)
  }
}

export interface Tables {
  readonly edges: LookupTable
  readonly sizes: LookupTable
  readonly logs: LookupTable
}

/** The tables of an instance. Given `originals`, they are copied from those, which is quicker than building them. */
export function tablesIn({ kernel, buffer }: Instance, originals?: Tables): Tables {
  const copyOf = (original: LookupTable | undefined): Build | undefined =>
    original && ((cells, margins) => cells.set(original.prepare(margins)))
  return {
    edges: new LookupTable(new Int8Array(buffer, +kernel.EDGES, EDGE_BYTES), copyOf(originals?.edges) ?? buildEdges),
    sizes: new LookupTable(
      new Int16Array(buffer, +kernel.TABLE, +kernel.TABLE_ENTRIES),
      copyOf(originals?.sizes) ?? buildTable,
    ),
    logs: new LookupTable(
      new Float64Array(buffer, +kernel.LOGS, LOG_ENTRIES),
      copyOf(originals?.logs) ?? buildLogs,
      false,
    ),
  }
}
