// Writes the fixtures from a built checkout of the released commit: npx tsx test/released/record-releases.ts CHECKOUT COMMIT
// They stand for what users have stored, so they are never made again to get a test to pass.
import { writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import * as cases from './release-cases.js'

const checkout = resolve(process.argv[2])
const require = createRequire(resolve(checkout, 'package.json'))
const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url)
const library = require('laplace-dp')

const releases = cases.RELEASES[process.argv[3]].map((one) => {
  const result = cases.release(library, one, require('laplace-dp/testing').insecureSeededEntropy(one.name))
  const read = cases.contentsOf(library.parseRelease(JSON.stringify(result)))
  return `${JSON.stringify({ name: one.name, json: result, read })}\n`
})
writeFileSync(fixture(`releases-${process.argv[3]}.ndjson`), releases.join(''))
