// laplace-dp show: a stored release in another form. It reads no data and spends nothing.
import { constants } from 'node:buffer'
import type { Command } from 'commander'
import { LaplaceError } from '../base/errors.js'
import { readText } from '../read/text.js'
import { parseRelease } from '../tables/stored/parse.js'
import { releaseBehind } from '../write/html.js'
import { jsonOfPage, titleOfPage } from '../write/page/stored.js'
import { counted } from '../write/text.js'
import { usageError } from './errors.js'
import { addExamples, addFormatFlags, type OutputFlags } from './flags.js'
import { nameOf, STANDARD_INPUT, spellFlag, withPublicFile } from './input/source.js'
import { formatOf } from './output/format.js'
import { publishText } from './publish/publish.js'
import type { Session } from './session.js'
import { addConsistentFlag } from './tabulate/consistent.js'
import { prefixed } from './tabulate/plan-file.js'
import { checkOutput, writerOf } from './tabulate/publish.js'

/** Reading stops within one block of this, which a string can still hold. */
const MOST_CHARACTERS = constants.MAX_STRING_LENGTH - 2 ** 24

export function defineShow(command: Command, session: Session): void {
  command
    .summary('write a stored release as a page, as CSV or as JSON')
    .description('Write a stored release as a page, as CSV or as JSON. It reads no private data and spends nothing.')
    .argument('<release>', 'its JSON, or its page; - for standard input')
    .option(
      '-o, --output <path>',
      'an .html, .json or .csv file, or a folder that gets one CSV file for each table (default: standard output)',
    )
  addFormatFlags(command)
  addConsistentFlag(command)
  addExamples(command, {
    'Make the page': "show release.json -o report.html --title 'Visits in 2026'",
    "Write a page's tables as CSV, with 95% intervals": 'show report.html -o tables --intervals 0.05',
  })
  command.action((path: string, flags: OutputFlags) => show(path, flags, session))
}

async function show(path: string, given: OutputFlags, session: Session): Promise<void> {
  const { streams } = session
  if (path === STANDARD_INPUT && streams.stdin.isTTY) throw usageError('Name the release to read, or pipe it in.')
  const settings = { spell: spellFlag, encodingAdvice: 'Save it as UTF-8.' }
  const text = await withPublicFile(path, session, (input) => readText(input, MOST_CHARACTERS, settings))
  const result = await prefixed(nameOf(path), () => parseRelease(jsonIn(text)))
  const { plan, tables } = releaseBehind(result)
  const flags = formatOf(given) === 'html' && !isJson(text) ? { title: titleOfPage(text), ...given } : given
  checkOutput(plan, flags)
  const writer = writerOf(plan, flags, [['the release', path]], streams, () => result.toJSON())
  const released = `${counted(tables.length, 'table')}, to ${writer.destination.inWords}. Nothing was spent.`
  await publishText(writer.destination, writer.textsOf(tables).texts, [['Written', released]], session)
}

const isJson = (text: string): boolean => /^\s*\{/.test(text)

function jsonIn(text: string): string {
  if (text.length > MOST_CHARACTERS) throw new LaplaceError('LIMIT_EXCEEDED', 'It is longer than a string can hold.')
  const json = isJson(text) ? text : jsonOfPage(text)
  if (json !== undefined) return json
  throw new LaplaceError(
    'INVALID_RELEASE',
    'This is not a release. Give the .json or .html file that histogram or tabulate wrote.',
  )
}
