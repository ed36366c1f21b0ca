// Puts every input of the short rungs against the specification.
import { discreteDecision } from '../../src/exact/specification.js'
import { discreteMargins } from '../../src/kernel/rungs/margins.js'
import { regionsOf, sampleIntegers, workspaces } from '../helpers/rungs.js'

const digitsOf = ({ wordBytes, drawnBytes = wordBytes }) => 8 * drawnBytes - 1

/**
 * Runs the digits from `from` up to `to` with both signs. The specification is monotone in U, so it is asked only about
 * the first and the last input of each run that has one result.
 */
export function checkEveryInput(backend, rung, scale, from = 0, to = 2 ** digitsOf(rung)) {
  const workspace = workspaces[backend]()
  const margins = discreteMargins(scale)
  const specification = discreteDecision(scale)
  const length = digitsOf(rung)
  const half = Math.min(workspace.chunk / 2, to - from)
  const { bits, noise, undecided } = regionsOf(workspace, rung)
  const words = new { 1: Int8Array, 2: Int16Array, 4: Int32Array }[rung.wordBytes](
    bits.buffer,
    bits.byteOffset,
    2 * half,
  )
  // No rung gives this as noise.
  const UNDECIDED = -1 << (8 * noise.BYTES_PER_ELEMENT - 1)
  const tally = { inputs: 2 * (to - from), undecided: 0, wrong: 0 }
  const confirm = (digits, size) => {
    if (size !== UNDECIDED && specification({ isNegative: false, digits: BigInt(digits), length }) !== BigInt(size))
      tally.wrong++
  }

  let [runSize, runEnd] = [UNDECIDED, 0]
  for (let start = from; start < to; start += half) {
    writeWords(words, start, half, 1 << length, 8 * rung.wordBytes - 1 - length)
    const listed = sampleIntegers(workspace, rung, margins, 2 * half)
    tally.undecided += listed
    for (let entry = 0; entry < listed; entry++) noise[undecided[entry]] = UNDECIDED
    for (let cell = 0; cell < half; cell++) {
      const size = noise[cell]
      if (noise[half + cell] !== (size === UNDECIDED ? size : -size)) tally.wrong++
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

function writeWords(words, start, half, signBit, zeros) {
  for (let cell = 0; cell < half; cell++) {
    words[cell] = (start + cell) << zeros
    words[half + cell] = ((start + cell) | signBit) << zeros
  }
}
