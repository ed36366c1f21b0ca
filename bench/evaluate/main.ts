// npm run bench:evaluate   times ten caps at 20 runs each on a million rows, beside one release of the same data.
import { cpus } from 'node:os'
import { tabulate } from 'laplace-dp'
import { readInto } from 'laplace-dp/files'
import { evaluate } from 'laplace-dp/testing'
import { randomIntegers } from '../histogram/records.js'
import { figure, markdownTable } from '../tables.js'

const [ROWS, RUNS] = [1e6, 20]
const CAPS = [1, 2, 3, 4, 5, 7, 10, 15, 20, 30]

const plan = {
  epsilon: 1,
  unit: 'user',
  maxContributions: 5,
  dimensions: { shop: { count: 50 } },
  tables: {
    total: { by: [] },
    shops: {
      by: ['shop'],
      measures: { visits: { kind: 'count' }, spend: { kind: 'sum', column: 'amount', lower: 0, upper: 80 } },
    },
  },
} as const

// Squaring gives some users many rows, so that every cap drops some and each run must sample anew.
const user = randomIntegers(ROWS, 1e6, 1).map((draw) => (draw / 1e6) ** 2 * 2e5)
const columns = { user, shop: randomIntegers(ROWS, 50, 2), amount: randomIntegers(ROWS, 100, 3) }
const lines = Array.from(user, (id, row) => `user-${id},${columns.shop[row]},${columns.amount[row]}`)
const csv = new TextEncoder().encode(`user,shop,amount\n${lines.join('\n')}\n`)

type Target = Parameters<typeof readInto>[0]
const sources: Record<string, (target: Target) => unknown> = {
  'typed arrays': (target) => target.add(columns),
  'CSV, with ids as text': (target) => readInto(target, csv),
}

async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return (performance.now() - start) / 1000
}

const rows: string[][] = []
for (const [name, fill] of Object.entries(sources)) {
  const all = await secondsOf(() => evaluate(plan, fill, { runs: RUNS, vary: { maxContributions: CAPS } }))
  const one = await secondsOf(async () => {
    const report = tabulate(plan)
    await fill(report)
    report.release()
  })
  rows.push([name, `${figure(all)} s`, `${figure(one)} s`, `${figure(all / (RUNS * CAPS.length * one))}×`])
}
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}\n`)
console.log(
  markdownTable(['10⁶ rows from', `${CAPS.length} caps × ${RUNS} runs`, 'One release', 'A run, over a release'], rows),
)
