// The server. It adds reports up, and need not be trusted: they are private already.
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'
import { sumOfNoise } from 'laplace-dp/analysis'
import { ANSWERS, noise } from './device.js'

const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Survey</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><script type="module" src="page.js"></script>
<label>Which theme do you use? <select></select></label> <button>Send</button> <output></output>`
/** A browser keeps storage apart for each port, so a new port would give every device a new budget. */
const USUAL_PORT = 8750
const MOST_BYTES = 1024
/** An honest cell passes this once in 10¹² reports. It limits how far a dishonest report can move a total. */
const LARGEST_CELL = 1 + noise.errorBound({ beta: 1e-12 })

export interface Collector {
  readonly url: string
  readonly server: Server
  readonly tally: Tally
}

export interface Tally {
  reports: number
  totals: number[]
}

export interface Estimate {
  readonly answer: string
  readonly estimate: number
  readonly lower: number
  readonly upper: number
}

/** Each answer's total, with intervals that all hold together 95% of the time. */
export function estimatesOf({ reports, totals }: Tally): Estimate[] {
  if (reports === 0) return []
  const ofSum = sumOfNoise(noise, reports)
  return ANSWERS.map((answer, at) => ({
    answer,
    estimate: totals[at],
    ...ofSum.interval(totals[at], { beta: 0.05, cells: ANSWERS.length }),
  }))
}

function isReport(body: unknown): body is number[] {
  const isCell = (cell: number): boolean => Number.isInteger(cell) && Math.abs(cell) <= LARGEST_CELL
  return Array.isArray(body) && body.length === ANSWERS.length && body.every(isCell)
}

/** Port 0 means any free one. */
export async function startCollector(port: number = USUAL_PORT): Promise<Collector> {
  const entry = fileURLToPath(new URL('page.ts', import.meta.url))
  const [script] = buildSync({ entryPoints: [entry], bundle: true, format: 'esm', write: false }).outputFiles
  const tally = { reports: 0, totals: ANSWERS.map(() => 0) }

  const server = createServer(async (request, response) => {
    const reply = (status: number, type: string, body: string): void => {
      response.writeHead(status, { 'content-type': type }).end(body)
    }
    if (request.url === '/page.js') return reply(200, 'text/javascript', script.text)
    if (request.url === '/totals') return reply(200, 'application/json', JSON.stringify(estimatesOf(tally)))
    if (request.url !== '/report') return reply(200, 'text/html', PAGE)

    const isShort = Number(request.headers['content-length']) <= MOST_BYTES
    const report = isShort ? await json(request).catch(() => undefined) : undefined
    if (!isReport(report)) return reply(400, 'text/plain', `a report is a list of ${ANSWERS.length} small integers`)
    tally.reports++
    // The noise has mean zero, so a plain sum is unbiased. Clipping the cells to 0 and 1 would bias it.
    for (const [answer, cell] of report.entries()) tally.totals[answer] += cell
    reply(200, 'text/plain', 'counted')
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, server, tally }
}
