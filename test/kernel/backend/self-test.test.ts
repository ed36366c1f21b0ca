import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { KNOWN_ANSWERS, longByte, shortByte } from '../../../src/kernel/backend/self-test.js'
import { laplaceError } from '../../helpers/errors.js'
import { caseOf } from '../../helpers/rungs.js'

test('the known answers are those of the specification', () => {
  const noised = (x, cell, [kind, scale, wordBytes]) => {
    const byteAt = wordBytes <= 2 ? shortByte : longByte
    let word = 0n
    for (let byte = wordBytes - 1; byte >= 0; byte--) word = (word << 8n) | BigInt(byteAt(cell * wordBytes + byte))
    const bits = word << BigInt(64 - 8 * wordBytes)
    return caseOf(kind, scale, { isNegative: bits >> 63n === 1n, digits: BigInt.asUintN(63, bits), length: 63 }, x)
      .expected
  }
  const after = (cell, ...rungs) => rungs.reduce((x, rung) => noised(x, cell, rung), 7)
  let sum = 0
  for (let cell = 2; cell < 16; cell++) {
    const integer = after(cell, ['discrete', 1, 1], ['discrete', 1000, 4])
    const double = after(cell, ['discrete', 1, 2], ['discrete', 1000, 6], ['continuous', 1000, 5])
    sum += cell * (integer + 3 * double)
  }
  // The first two bytes are zero, which is two cells of the 8-bit rung and one of each other.
  expect(KNOWN_ANSWERS.split(',').map(Number)).toEqual([2, 1, 1, 1, 1, sum])
})

test.each([
  ['a subtraction of bytes', 0x71, 0x6e],
  ['an f32 product', 0xe6, 0xe7],
  ['an f64 division', 0xf3, 0xf2],
])('where an engine gets %s wrong, auto falls back and wasm says why', (_, right, wrong) => {
  // SIMD instructions start with the byte 0xfd.
  const program = `const { Module } = WebAssembly
    WebAssembly.Module = new Proxy(Module, {
      construct: (_, [bytes]) => new Module(bytes.map((byte, at) => (bytes[at - 1] === 0xfd && byte === ${right} ? ${wrong} : byte))),
    })
    const { discreteLaplaceMechanism } = await import('laplace-dp')
    const made = (backend) => discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1, backend })
    let refusal
    try { made('wasm') } catch ({ code, message }) { refusal = { code, message } }
    console.log(JSON.stringify([made('auto').backend, made('auto').release(new Int32Array(1000)).some(Boolean), refusal]))`
  const output = execFileSync(process.execPath, ['--input-type=module', '--eval', program], { encoding: 'utf8' })
  expect(JSON.parse(output)).toEqual(['js', true, laplaceError('BACKEND_UNAVAILABLE', 'self-test')])
})
