import fc from 'fast-check'
import { expect, test } from 'vitest'
import { byteStringsOf, chunkOf } from '../../src/columns/column.js'
import { batchOf } from '../../src/columns/records.js'
import { offsetsOf } from '../../src/columns/time/zone.js'

const time = fc.date({ min: new Date('0000-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
const ending = fc.constantFrom('', 'Z', '.5', '.123456789Z', '.Z', 'z', '+01:00', 'ZZ', '.1x')
/** A time, as often as not with one character changed. */
const text = fc
  .tuple(time, ending, fc.nat(40), fc.constantFrom(...'0123569:-/ TtZ;é'))
  .map(([date, end, at, odd]) =>
    [...date.toISOString().slice(0, 19), ...end].map((one, place) => (place === at ? odd : one)).join(''),
  )

test.for([
  ['UTC', false],
  ['Asia/Kathmandu', false],
  ['Asia/Kathmandu', true],
])('in %s, with assumeUtc %s, the loop over bytes gives the hours that strings give', ([zone, assumeUtc]) => {
  const clock = { zone, assumeUtc, offsets: offsetsOf(zone, { from: 0, to: 9999 }), takesTimeOfDay: false }
  const hoursOf = (chunk) => {
    try {
      return batchOf(chunk.rows, new Map([['at', [chunk]]])).hours('at', clock)
    } catch (error) {
      return error.message
    }
  }
  const property = fc.property(text, text, (one, other) => {
    // The second is in the month of the first, which the loop remembers.
    const texts = [one, one.slice(0, 8) + other.slice(8), other]
    const offsets = Int32Array.from([0, 1, 2, 3], (count) => Buffer.byteLength(texts.slice(0, count).join('')))
    const entries = byteStringsOf(Buffer.from(texts.join('')), offsets)
    expect(hoursOf({ type: 'text', rows: 3, entries })).toEqual(hoursOf(chunkOf(texts)))
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})
