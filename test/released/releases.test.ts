// What each released commit stored opens whole, for good.
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { consistentCounts } from '../../src/analysis/index.js'
import * as library from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { contentsOf, RELEASES, release } from './release-cases.js'

function storedBy(commit) {
  const lines = readFileSync(new URL(`fixtures/releases-${commit}.ndjson`, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n')
  return new Map(lines.map((line) => JSON.parse(line)).map((one) => [one.name, one]))
}

describe.each(Object.keys(RELEASES))('release JSON of %s', (commit) => {
  const stored = storedBy(commit)

  test.for(RELEASES[commit])('$name: opens whole, and is written back the same', ({ name }) => {
    const { json, read } = stored.get(name)
    const result = library.parseRelease(JSON.stringify(json))
    expect(read.rows).not.toEqual([])
    // Those versions gave NaN among the values for each cell that was hidden.
    const shown = read.values
      ?.split(',')
      .filter((value) => value !== 'NaN')
      .join()
    expect(contentsOf(result)).toEqual({ ...read, values: shown })
    expect(JSON.stringify(result)).toBe(JSON.stringify(json))
    const { epsilon, delta, protection, measure, sensitivity, threshold, hideBelow } = json
    expect(result).toMatchObject({
      epsilon,
      delta,
      protection,
      ...(measure && { measure, sensitivity, threshold, hideBelow }),
    })
    expect(result.noise?.scale).toBe(json.noise?.scale)
  })
})

test.for(RELEASES['73838bb'].filter(({ options }) => !options.mean))(
  '$name: the same options still give the same noise',
  (one) => {
    const termsOf = ({ protection, measure, sensitivity, noise, threshold, by }) => ({
      protection,
      measure,
      sensitivity,
      noise,
      threshold,
      by,
    })
    const today = JSON.parse(JSON.stringify(release(library, one, insecureSeededEntropy(1))))
    expect(termsOf(today)).toEqual(termsOf(storedBy('73838bb').get(one.name).json))
  },
)

test('the tables of a report of version 1 describe the same rows, and so can be made to agree', () => {
  const { json } = storedBy('de35df5').get('report of nested tables')
  const { total, pairs } = consistentCounts(library.parseRelease(json), ['total', 'shops', 'pairs'])
  expect(total.values[0]).toBe(pairs.values[0] + pairs.values[1])
  expect(total.values[0]).toBeCloseTo(300, -2)
})
