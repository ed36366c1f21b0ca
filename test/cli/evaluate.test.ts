import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parseRelease } from '../../src/index.js'
import { HOSTILE } from '../write/pages.js'
import { command, failure, scratch } from './command.js'

const input = 'user,shop,x\n1,secret,10\n1,secret,10\n1,secret,10\n2,secret,1\n'
const VARY = '--vary maxContributions=1,3 --vary tables.shops.measures.spend.upper=5,10 --runs 2'

function setUp(name = 'spend') {
  const { file } = scratch()
  const measures = { [name]: { kind: 'sum', column: 'x', lower: 0, upper: 1 } }
  const plan = {
    epsilon: 1e9,
    delta: 1e-6,
    unit: 'user',
    maxContributions: 1,
    dimensions: { shop: 'unknown' },
    tables: { shops: { by: ['shop'], measures } },
  }
  return { file, evaluate: ['evaluate', file('plan.json', JSON.stringify(plan))] }
}

test('it prints what each step costs, marks the best, and gives the options to pass on', async () => {
  const { stdout } = await command([...setUp().evaluate, VARY], { input })
  const lines = stdout.split('\n').map((line) => line.trim().replace(/ +/g, ' '))
  expect(lines).toContain('maxContributions spend.upper error cap clipping noise bias typical coverage')
  expect(lines.find((line) => line.startsWith('1 5 '))).toMatch(/^1 5 25 20 5 \S+ -25 80.6% 0%$/)
  expect(lines.filter((line) => line.endsWith(' best'))).toEqual([expect.stringMatching(/^3 10 /)])
  expect(lines).toContain('Best In the plan, set maxContributions = 3, tables.shops.measures.spend.upper = 10')
})

test.for(['txt', 'json', 'html'])(
  'its .%s says first that it is not private, has no key, and is no release',
  async (kind) => {
    const { file, evaluate } = setUp()
    const { status, stderr } = await command([...evaluate, VARY, '-o', file(`out.${kind}`)], { input })
    expect(status, stderr).toBe(0)
    expect(stderr).toContain('NOT PRIVATE')
    const text = readFileSync(file(`out.${kind}`), 'utf8')
    expect(text.replace(/^.*<body>|<[^>]*>/gs, '').trim()).toMatch(/^(\{"warning":")?NOT PRIVATE/)
    expect(text).not.toMatch(/secret|<script/)
    expect(() => parseRelease(text)).toThrow('not a release')
    expect(await failure(1, ['show', file(`out.${kind}`)])).toContain('not a release')
    if (kind === 'html') expect(text.match(/Error against \S+/g)).toHaveLength(2)
    if (kind === 'json') expect(JSON.parse(text).trials[0].tables.shops.measures.spend.bias).toBeCloseTo(-25)
  },
)

test('names and values stay text on the page, and lists can be varied as JSON', async () => {
  const keys = ['--vary', [`dimensions.shop=${JSON.stringify([['secret'], HOSTILE])}`]]
  const { stdout, stderr } = await command([...setUp(HOSTILE[0]).evaluate, ...keys, '--format html'], { input })
  expect(stdout, stderr).toContain('&#60;/script&#62;')
  expect(stdout).not.toMatch(/<\/?script|<img|<iframe|<!--/i)
})

test('it refuses a ledger, too many combinations, a wrong --vary, and to overwrite its input', async () => {
  const { file, evaluate } = setUp()
  const many = Array.from({ length: 15 }, (_, at) => at + 1).join()
  expect(await failure(2, [...evaluate, '--ledger x'])).toContain('takes no ledger')
  expect(
    await failure(1, [...evaluate, `absent.csv --vary epsilon=${many} --vary maxContributions=${many}`]),
  ).toContain('225 combinations')
  expect(await failure(2, [...evaluate, '--vary maxContributions'])).toContain('such as maxContributions=1,3,10')
  expect(await failure(2, [...evaluate, '--vary epsilon=1 --vary epsilon=2'])).toContain('given already')
  expect(await failure(2, [...evaluate, '--vary epsilon=one'])).toContain('epsilon must be')
  expect(await failure(2, [...evaluate, '-o', file('out.csv')])).toContain('no CSV')
  expect(await failure(2, [...evaluate, file('in.json', '{}'), '-o', file('in.json')])).toContain('overwrite the input')
})

test('a terminal is shown its progress', async () => {
  // Progress waits a tenth of a second before it first shows.
  async function* slowly() {
    yield Buffer.from(input)
    await new Promise((resume) => setTimeout(resume, 110))
  }
  const { stderr } = await command([...setUp().evaluate, '--runs 3'], { input: slowly(), terminal: true })
  expect(stderr).toMatch(/(Evaluating|Reading standard input) +\d/)
})

test("a measure's own advice leaves out another measure's bounds", async () => {
  const { file, evaluate } = setUp()
  const plan = JSON.parse(readFileSync(file('plan.json'), 'utf8'))
  plan.tables.shops.measures.visits = { kind: 'count' }
  file('plan.json', JSON.stringify({ ...plan, epsilon: 3, dimensions: { shop: ['secret'] }, delta: undefined }))
  const bounds = '--vary tables.shops.measures.spend.upper=1,2,3,4,5,6,7,8,9,10 --runs 2'
  const { stdout } = await command([...evaluate, bounds], { input })
  expect(stdout).toContain('In the plan, set')
  expect(stdout).not.toContain('For shops: visits alone')
})
