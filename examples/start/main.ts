// `npm start [-- FILE]`: releases a histogram of people by sex and age, then shows how fast the noise is.
import { resolve } from 'node:path'
import { type DiscreteLaplaceLaw, histogram, LaplaceError } from 'laplace-dp'
import { readInto } from 'laplace-dp/files'
import { syntheticPeople } from './people.js'
import { measureRates } from './rate.js'

const EPSILON = 0.5
const SEXES = ['male', 'female']
const EDGES = [0, 18, 30, 65, 120]
const BANDS = EDGES.length - 1
const BAR_WIDTH = 40

const whole = (value: number): string => Math.round(value).toLocaleString('en')

function drawCounts(truth: number[], released: ArrayLike<number>): void {
  const most = Math.max(1, ...truth, ...Array.from(released))
  const bar = (count: number, mark: string): string =>
    `${whole(count).padStart(7)} ${mark.repeat(Math.max(0, Math.round((BAR_WIDTH * count) / most)))}`
  for (const [cell, count] of truth.entries()) {
    const band = cell % BANDS
    const label = `${SEXES[Math.floor(cell / BANDS)]}, ${EDGES[band]} to ${EDGES[band + 1] - 1}`
    console.log(
      `  ${label.padEnd(18)} true     ${bar(count, '░')}\n  ${''.padEnd(18)} released ${bar(released[cell], '█')}`,
    )
  }
}

async function releasePeople(file: string | undefined): Promise<void> {
  const by = { SEX: [1, 2], AGEP: { edges: EDGES } }
  const counts = histogram({ epsilon: EPSILON, by, rowIsUnit: true })
  // The library never gives out true counts, so the picture takes them at an ε that protects nobody.
  const unprotected = histogram({ epsilon: 1e9, by, rowIsUnit: true })
  // npm runs scripts from the package's folder, and says where the user was.
  const path = file && resolve(process.env.INIT_CWD ?? '', file)
  if (path) {
    await readInto(unprotected, path)
    for (const warning of (await readInto(counts, path)).warnings) console.error(warning)
  } else for (const target of [counts, unprotected]) target.add(syntheticPeople(400))

  const truth = Array.from(unprotected.release().values)
  const result = counts.release()
  const { rows, rowsOutsideDomain } = counts.diagnostics()
  console.log(`${whole(rows)} people from ${file ?? 'a synthetic sample'}, by sex and age\n`)
  drawCounts(truth, result.values)
  if (rowsOutsideDomain > 0)
    console.log(`\nLeft out: ${whole(rowsOutsideDomain)} whose SEX is not 1 or 2, or whose AGEP is not from 0 to 119.`)
  const bound = (result.noise as DiscreteLaplaceLaw).errorBound({ beta: 0.05, cells: truth.length })
  console.log(
    `\nε = ${result.epsilon}, on the ${result.backend} back end. 19 times in 20, every count is within ${bound} of the truth.`,
  )
  console.log('Only the released counts may be published. The true ones, and the number of people, are secret.')
}

// A reader that has gone, such as `head`, is no fault.
process.stdout.on('error', () => process.exit())

try {
  if (process.argv.length > 3) throw new LaplaceError('INVALID_OPTION', 'Give one file at most: npm start -- FILE')
  await releasePeople(process.argv[2])
  console.log('\nNoising ten million cells')
  const { exact, unsafe } = measureRates(1e7)
  console.log(
    `  laplace-dp, exact  ${whole(exact / 1e6).padStart(6)} million a second, ${whole(exact / unsafe)}× as fast`,
  )
  console.log(`  one-liner, unsafe  ${whole(unsafe / 1e6).padStart(6)} million a second`)
} catch (error) {
  if (!(error instanceof LaplaceError)) throw error
  console.error(error.message)
  process.exitCode = 1
}
