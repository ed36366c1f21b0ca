/** Repeatable, evenly spread integers below `count`, from a xorshift generator. */
export function randomIntegers(length: number, count: number, seed: number): Int32Array {
  let state = Math.imul(seed, 0x9e3779b1) | 1
  return new Int32Array(length).map(() => {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    return Math.floor(((state >>> 0) / 2 ** 32) * count)
  })
}
