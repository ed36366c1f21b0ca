import { describeType } from '../../base/describe.js'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { parseJson } from '../../base/json.js'
import { FORMAT, NEWEST_VERSION, type ReleaseJson, readHistogram } from './format.js'
import { reportResultOf } from './report.js'
import { REPORT_FORMAT, REPORT_VERSION, type ReportJson, readReport } from './report-format.js'
import type { ReportResult } from './report-types.js'
import { resultOf } from './result.js'
import type { HistogramResult } from './result-types.js'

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
    return file.format === REPORT_FORMAT ? reportResultOf(...readReport(file)) : resultOf(...readHistogram(file))
  } catch (cause) {
    throw invalidRelease(messageOf(cause), cause)
  }
}

function parseText(text: string): unknown {
  const parsed = parseJson(text.replace(/^\uFEFF/, ''))
  if (parsed === undefined) throw invalidRelease('it is not valid JSON. Is it cut short?')
  return parsed
}

function invalidRelease(reason: string, cause?: unknown): LaplaceError {
  const options = cause === undefined ? undefined : { cause }
  return new LaplaceError('INVALID_RELEASE', `This is not a release: ${reason}`, options)
}
