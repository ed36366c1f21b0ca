// What commit 73838bb stored opens whole, for good.
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import * as library from '../../src/index.js'
import { insecureSeededEntropy } from '../../src/testing.js'
import { contentsOf, RELEASES, release } from './release-cases.js'

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')

describe('release JSON', () => {
  const lines = fixture('releases.ndjson').trimEnd().split('\n')
  const stored = new Map(lines.map((line) => JSON.parse(line)).map((one) => [one.name, one]))

  test.for(RELEASES)('$name: opens whole, and is written back the same', ({ name }) => {
    const { json, read } = stored.get(name)
    const result = library.parseRelease(JSON.stringify(json))
    expect(read.rows).not.toEqual([])
    expect(contentsOf(result)).toEqual(read)
    expect(JSON.stringify(result)).toBe(JSON.stringify(json))
    const { epsilon, delta, protection, measure, sensitivity, threshold, hideBelow } = json
    expect(result).toMatchObject({ epsilon, delta, protection, measure, sensitivity, threshold, hideBelow })
    const scales = (of) => [of.noise, of.count?.noise, of.sum?.noise].map((law) => law?.scale)
    expect(scales(result)).toEqual(scales(json))
  })

  test.for(RELEASES)('$name: the same options still give the same terms', (one) => {
    const termsOf = ({ values, counts, sums, keys, ...terms }) => terms
    const today = JSON.parse(JSON.stringify(release(library, one, insecureSeededEntropy(1))))
    expect(termsOf(today)).toEqual(termsOf(stored.get(one.name).json))
  })
})
