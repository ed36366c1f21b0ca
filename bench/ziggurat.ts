// The fastest unsafe sampler that we could write in plain JavaScript: the ziggurat of Marsaglia and Tsang (2000) for the
// exponential, on a 32-bit xorshift generator. One word gives the layer, the sign and the size. It is not private: the
// generator is predictable, and the low bits of a result tell true values apart.

const LAYERS = 256
/** Where the tail starts, and the area of each layer, for 256 layers. */
const TAIL = 7.69711747013105
const AREA = 0.003949659822581557

function nextWord(word: number): number {
  const first = word ^ (word << 13)
  const second = first ^ (first >>> 17)
  return second ^ (second << 5)
}

/** The loops are closures over their tables, because V8 then treats those as constants. */
function makeZiggurat(): (values: Float64Array, scale: number, out: Float64Array) => void {
  // The right edge of each layer, from the bottom one, which stands for the tail too, up to 0.
  const edges = new Float64Array(LAYERS + 1)
  edges.set([AREA * Math.exp(TAIL), TAIL])
  for (let layer = 2; layer < LAYERS; layer++) {
    edges[layer] = -Math.log(AREA / edges[layer - 1] + Math.exp(-edges[layer - 1]))
  }
  const heights = edges.map((edge) => Math.exp(-edge))
  const widths = edges.map((edge) => edge * 2 ** -31)
  const state = Int32Array.of(0x2545f491)

  /** Noises values until a point may lie above the curve, and gives that index. With no call in it, the loop stays in registers. */
  const underCurve = (values: Float64Array, scale: number, out: Float64Array, from: number): number => {
    const { length } = values
    const factor = +scale
    let word = state[0]
    let index = from | 0
    for (; index < length; index++) {
      word ^= word << 13
      word ^= word >>> 17
      word ^= word << 5
      const noise = word * widths[word & 255]
      if (Math.abs(noise) >= edges[(word & 255) + 1]) break
      out[index] = values[index] + factor * noise
    }
    state[0] = word
    return index
  }

  return (values, scale, out) => {
    let index = underCurve(values, scale, out, 0)
    while (index < values.length) {
      const layer = state[0] & 255
      const point = state[0] * widths[layer]
      state[0] = nextWord(state[0])
      const u = (state[0] >>> 0) * 2 ** -32
      if (layer === 0 || heights[layer] + u * (heights[layer + 1] - heights[layer]) < Math.exp(-Math.abs(point))) {
        out[index] = values[index] + scale * (layer === 0 ? Math.sign(point) * (TAIL - Math.log(u)) : point)
        index++
      }
      index = underCurve(values, scale, out, index)
    }
  }
}

export const ziggurat: ReturnType<typeof makeZiggurat> = makeZiggurat()
