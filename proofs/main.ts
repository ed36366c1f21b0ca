// Checks every proof, and that each fails when the source is wrong:  npm run prove [-- PART_OF_A_PATH]
import { firstRefusal, missingProvers } from './provers.js'
import { inputsOf, readScript, type Script, withFault } from './script.js'
import { filesIn, occurrences, readSource } from './source.js'

const source = readSource()
const scripts = filesIn('proofs', /\.(gappa|sollya)$/).map(readScript)
let passed = 0
let failed = 0

function check(title: string, body: () => void): boolean {
  try {
    body()
  } catch (error) {
    failed++
    console.log(`FAIL  ${title}\n${(error as Error).message.replace(/^/gm, '        ')}`)
    return false
  }
  passed++
  console.log(`ok    ${title}`)
  return true
}

function checkScript(script: Script): void {
  const refusalOf = (code: string): string | undefined => firstRefusal(script.path, inputsOf(script, scripts, code))
  const isProved = check(script.path, () => {
    const refusal = refusalOf(source)
    if (refusal !== undefined) throw new Error(refusal)
    // Hypotheses that contradict each other prove anything, and only a refusal shows that these do not.
    if (script.faults.length === 0) throw new Error('It needs a #refuses line, to show that it can fail.')
  })
  if (!isProved) return
  for (const { name, factor } of script.faults) {
    check(`  refuses ${name} * ${factor}`, () => {
      if (refusalOf(withFault(name, factor, scripts, source)) === undefined)
        throw new Error('It was proved all the same.')
    })
  }
  if (script.quotations.length > 0) check('  notices a changed formula', () => checkQuotations(script))
}

/** Adds a term to the last line of each quotation, in the source. */
function checkQuotations({ quotations }: Script): void {
  for (const lines of quotations) {
    const [{ index, 0: text }] = occurrences(lines, source)
    const changed = `${source.slice(0, index)}${text} + 1${source.slice(index + text.length)}`
    if (occurrences(lines, changed).length > 0) throw new Error(`It missed a change to:\n${lines.at(-1)}`)
  }
}

function checkEveryRungIsNamed(): void {
  const words = new Set(scripts.flatMap(({ text }) => text.split(/\W+/)))
  const rungs = [...source.matchAll(/^export function (\w+Rung\w*)\([^)]*\bi32\b/gm)].map(([, name]) => name)
  const left = rungs.filter((name) => !words.has(name))
  if (rungs.length === 0) throw new Error('No rung was found in assembly/.')
  if (left.length > 0) throw new Error(`No script names ${left.join(' or ')}.`)
}

const isReady = check('Gappa and Sollya are installed', () => {
  const missing = missingProvers().join(' ')
  if (missing !== '') throw new Error(`Install what is missing. On Debian or Ubuntu: sudo apt-get install ${missing}`)
})
if (isReady) {
  const chosen = scripts.filter(({ path }) => path.includes(process.argv[2] ?? ''))
  if (chosen.length === 0) throw new Error(`No script's path has "${process.argv[2]}" in it.`)
  chosen.forEach(checkScript)
  check('Every rung in assembly/ has a script', checkEveryRungIsNamed)
}
console.log(`${passed} passed, ${failed} failed`)
process.exitCode = failed === 0 ? 0 : 1
