// Puts every input of the short rungs against the specification.
import { discreteDecision } from '../../src/exact/specification.js'
import { sampleIntegers } from '../../src/kernel/first-rung.js'
import { discreteMargins } from '../../src/kernel/rungs/margins.js'
import { workspaces } from '../helpers/rungs.js'

/** No rung gives this as noise, and it is its own negative in 32 bits. */
const UNDECIDED = -(2 ** 31)

/**
 * Runs the digits from `from` up to `to` with both signs. The specification is monotone in U, so it is asked only about
 * the first and the last input of each run that has one result.
 */
export function checkEveryInput(backend, rung, scale, from = 0, to = 2 ** (8 * rung.wordBytes - 1)) {
  const workspace = workspaces[backend]()
  const margins = discreteMargins(scale)
  const specification = discreteDecision(scale)
  const length = 8 * rung.wordBytes - 1
  const half = workspace.chunk / 2
  const Words = rung.wordBytes === 2 ? Int16Array : Int32Array
  const words = new Words(workspace.bits.buffer, workspace.bits.byteOffset, 2 * half)
  const { noise, undecided } = workspace
  const tally = { inputs: 2 * (to - from), undecided: 0, wrong: 0 }
  const confirm = (digits, size) => {
    if (size !== UNDECIDED && specification({ isNegative: false, digits: BigInt(digits), length }) !== BigInt(size))
      tally.wrong++
  }

  let [runSize, runEnd] = [UNDECIDED, 0]
  for (let start = from; start < to; start += half) {
    writeWords(words, start, half, 1 << length)
    const listed = sampleIntegers(workspace, rung, margins, 2 * half)
    tally.undecided += listed
    for (let entry = 0; entry < listed; entry++) noise[undecided[entry]] = UNDECIDED
    for (let cell = 0; cell < half; cell++) {
      const size = noise[cell]
      if (((size + noise[half + cell]) | 0) !== 0) tally.wrong++
      if (size === UNDECIDED) continue
      if (size !== runSize) {
        confirm(runEnd, runSize)
        confirm(start + cell, size)
        runSize = size
      }
      runEnd = (start + cell) | 0
    }
  }
  confirm(runEnd, runSize)
  return tally
}

function writeWords(words, start, half, signBit) {
  for (let cell = 0; cell < half; cell++) {
    words[cell] = start + cell
    words[half + cell] = (start + cell) | signBit
  }
}
