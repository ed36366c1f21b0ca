import { copyFileSync, existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { queryServer } from '../../../src/index.js'
import { fileLedger } from '../../../src/node.js'
import { saboteur } from '../../helpers/saboteur.mjs'
import { scratchPath } from './scratch.js'

/** The scale is 4·10⁹, so two fresh answers agree about once in 10¹⁰. */
const OPTIONS = { epsilon: 1e-9, sensitivityLimit: 4, dataset: 'visits', remember: true }

function withServer(path, options, work) {
  const ledger = fileLedger(path)
  try {
    return work(() => queryServer(new Int32Array(6), { ...options, ledger }))
  } finally {
    saboteur.hook = undefined
    ledger.close()
  }
}

/** Lets no write or sync happen from this step on, which leaves the file as a kill would. Gives whether `work` ended. */
function finishesBefore(step, path, options, work) {
  let steps = 0
  try {
    withServer(path, options, (open) => {
      saboteur.hook = () => {
        if (steps++ >= step) throw new Error('killed')
      }
      work(open())
    })
    return true
  } catch (error) {
    expect(error.message).toContain('killed')
    return false
  }
}

test('a kill at any step of starting and answering leaves no answer without its charge, nor a charge without its answer', () => {
  const queries = [0, 1].map((cell) => ({ indices: [cell] }))
  const states = new Set()
  for (let step = 0, isFinished = false; !isFinished; step++) {
    const path = scratchPath()
    const given = []
    isFinished = finishesBefore(step, path, OPTIONS, (server) => {
      for (const query of queries) given.push(server.ask(query).value)
    })
    const stored = existsSync(path) ? readFileSync(path, 'utf8').split('"remembered"').length - 1 : 'no file'
    states.add(`${stored}, ${given.length} given`)
    withServer(path, OPTIONS, (open) => {
      const server = open()
      expect(queries.map((query) => server.ask(query).value).slice(0, given.length)).toEqual(given)
      expect(server.jointSensitivity).toBe(1)
    })
  }
  expect([...states]).toEqual([
    'no file, 0 given',
    '0, 0 given',
    '1, 0 given',
    '1, 1 given',
    '2, 1 given',
    '2, 2 given',
  ])
})

test('a kill at any step of an upgrade leaves a ledger that opens whole', () => {
  const options = { ...OPTIONS, epsilon: 1 }
  const states = new Set()
  for (let step = 0, isFinished = false; !isFinished; step++) {
    const path = scratchPath()
    copyFileSync(new URL('fixtures/server-v1.ledger', import.meta.url), path)
    isFinished = finishesBefore(step, path, options, () => {})
    const text = readFileSync(path, 'utf8')
    states.add(`${text.split('\n')[0]}${text.includes('visits') ? ', named' : ''}`)
    expect(withServer(path, options, (open) => open().jointSensitivity)).toBe(3)
  }
  expect([...states]).toEqual(['laplace-dp ledger 1', 'laplace-dp ledger 2', 'laplace-dp ledger 2, named'])
})
