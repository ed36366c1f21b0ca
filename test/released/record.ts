// Writes the fixtures from a built checkout of the released commit: npx tsx test/released/record.ts CHECKOUT
// They stand for what users have stored, so they are never made again to get a test to pass.
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import * as cases from './cases.js'

const checkout = resolve(process.argv[2])
const require = createRequire(resolve(checkout, 'package.json'))
const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url)
const library = require('laplace-dp')

function namesOf(entry) {
  const declarations = readFileSync(require.resolve(entry).replace(/\.js$/, '.d.ts'), 'utf8')
  const values = cases.valuesOf(require(entry))
  const exported = [...declarations.matchAll(/export (?:type )?\{([^}]*)\}/g)].flatMap(([, list]) => list.match(/\w+/g))
  return { values, types: exported.filter((name) => name !== 'type' && !values.includes(name)) }
}

function flagsOf(command) {
  const args = [resolve(checkout, 'dist/esm/cli/main.js'), command, '--help'].filter(Boolean)
  return cases.flagsOf(execFileSync(process.execPath, args, { encoding: 'utf8' }))
}

const tabulated = (keys, of) => Object.fromEntries(keys.map((key) => [key, of(key)]))
const names = { entries: tabulated(cases.ENTRIES, namesOf), commands: tabulated(cases.COMMANDS, flagsOf) }
writeFileSync(fixture('names.json'), `${JSON.stringify(names, undefined, 1)}\n`)

const releases = cases.RELEASES.map((one) => {
  const result = cases.release(library, one, require('laplace-dp/testing').insecureSeededEntropy(one.name))
  const read = cases.contentsOf(library.parseRelease(JSON.stringify(result)))
  return `${JSON.stringify({ name: one.name, json: result, read })}\n`
})
writeFileSync(fixture('releases.ndjson'), releases.join(''))

function writeLedger(name, spend) {
  rmSync(fixture(name), { force: true })
  const ledger = require('laplace-dp/node').fileLedger(fixture(name))
  spend(ledger)
  ledger.close()
}

const spending = (charges) => (ledger) => {
  const budget = library.privacyBudget({ ...cases.BUDGET, ledger })
  for (const [epsilon, delta] of charges) {
    const by = { shop: delta ? 'unknown' : ['café'] }
    library.histogram({ epsilon, delta, by, rowIsUnit: true, budget }).add(cases.RECORDS).release()
  }
}
const asking = (queries) => (ledger) => {
  const server = library.queryServer(cases.COUNTS, { ...cases.SERVER, ledger })
  for (const [query, epsilon] of queries) if (!server.ask(query, { epsilon }).answered) throw new Error('Refused.')
}

writeLedger(
  'budget.ledger',
  spending([
    [0.1, 0],
    [0.25, 4e-7],
  ]),
)
writeLedger('budget-full.ledger', spending(Array(7).fill([1 / 7, 1e-6 / 7])))
// The last charge takes the total as far past the limit as the released code allows for rounding.
writeLedger(
  'budget-brim.ledger',
  spending([
    [0.5, 5e-7],
    [0.5 + 2 ** -30, 5e-7],
  ]),
)
writeLedger(
  'server.ledger',
  asking([
    [{ range: [0, 3] }],
    [{ indices: [2, 5] }],
    [{ weights: [0, 1, 0, 0.5, 0, 0] }],
    [{ partition: [0, 1, -1, -1, -1, -1] }],
  ]),
)
writeLedger(
  'server-full.ledger',
  asking([...Array(7).fill([{ range: [0, 3] }, 1 / 7]), [{ range: [3, 6] }, 1 + 2 ** -30]]),
)
