// A program written against commit 73838bb keeps working: its names and flags are all still there.
import { spawnSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { expect, onTestFinished, test } from 'vitest'
import { command } from '../cli/command.js'
import { COMMANDS, ENTRIES, flagsOf, valuesOf } from './cases.js'

const { entries, commands } = JSON.parse(readFileSync(new URL('fixtures/names.json', import.meta.url), 'utf8'))
const missing = (released, present) => released.filter((name) => !present.includes(name))

test.for(ENTRIES)('%s has every released value, imported or required', async (entry) => {
  expect(entries[entry].values).not.toEqual([])
  for (const module of [await import(entry), createRequire(import.meta.url)(entry)]) {
    expect(missing(entries[entry].values, valuesOf(module))).toEqual([])
  }
})

test('the declarations of every entry have every released value and type', () => {
  const imports = ENTRIES.map((entry, at) => {
    const names = [...entries[entry].values, ...entries[entry].types].filter((name) => !name.includes('.'))
    return `import type { ${names.map((name) => `${name} as ${name}${at}`)} } from '${entry}'\n`
  })
  // Inside the package, its own name leads to its entries.
  const files = ['mts', 'cts'].map((ending) => `build/released-names.${ending}`)
  for (const file of files) {
    writeFileSync(file, imports.join(''))
    onTestFinished(() => rmSync(file))
  }
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext'.split(' ')
  const args = ['node_modules/typescript/bin/tsc', ...flags, ...files]
  expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' })
})

test.for(COMMANDS)('laplace-dp %s has every released flag', async (name) => {
  expect(commands[name]).not.toEqual([])
  expect(missing(commands[name], flagsOf((await command([name, '--help'])).stdout))).toEqual([])
})
