import { describeType } from '../../base/describe.js'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { FORMAT, NEWEST_VERSION, type ReleaseJson, readHistogram } from './format.js'
import { reportResultOf } from './report.js'
import { REPORT_FORMAT, REPORT_VERSION, type ReportJson, readReport } from './report-format.js'
import type { ReportResult } from './report-types.js'
import { type HistogramResult, resultOf } from './result.js'

/** Restores a report from its JSON. In TypeScript, say that it is one: `parseRelease<ReportResult>(json)`. */
export function parseRelease<Result extends HistogramResult | ReportResult = HistogramResult>(
  json: string | object,
): Result
/**
 * Restores a released histogram or report from its JSON, as text or already parsed. Where `hideBelow` left public cells
 * out of the file, `values` holds NaN. It checks that the file agrees with itself, but cannot tell whether noise was added.
 */
export function parseRelease(json: string | object): HistogramResult
export function parseRelease(json: string | object): HistogramResult | ReportResult {
  const file = (typeof json === 'string' ? parseText(json) : json) as ReleaseJson | ReportJson
  if (describeType(file) !== 'an object') {
    throw invalidRelease(`it is ${describeType(file)}. Pass the JSON as a string, or the object that it parses to.`)
  }
  const { format, version } = file
  if (format !== FORMAT && format !== REPORT_FORMAT)
    throw invalidRelease(`its format is not "${FORMAT}" or "${REPORT_FORMAT}".`)
  if (!Number.isInteger(version) || version < 1) throw invalidRelease('it has no version number.')
  const newest = format === FORMAT ? NEWEST_VERSION : REPORT_VERSION
  if (version > newest) {
    const message = `This release has version ${version}, but only up to ${newest} can be read. Upgrade laplace-dp.`
    throw new LaplaceError('UNSUPPORTED_VERSION', message)
  }
  try {
    if (file.format === REPORT_FORMAT) {
      const { plan, tables } = readReport(file)
      return reportResultOf(plan, tables)
    }
    const { plan, tables } = readHistogram(file)
    return resultOf(plan, tables)
  } catch (cause) {
    throw invalidRelease(messageOf(cause), cause)
  }
}

function parseText(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''))
  } catch {
    // The parser's message quotes the text, which could be private data passed by mistake.
    throw invalidRelease('it is not valid JSON. Is it cut short?')
  }
}

function invalidRelease(reason: string, cause?: unknown): LaplaceError {
  const options = cause === undefined ? undefined : { cause }
  return new LaplaceError('INVALID_RELEASE', `This is not a release: ${reason}`, options)
}
