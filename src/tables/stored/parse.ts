import { describeType } from '../../base/describe.js'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { parseJson } from '../../base/json.js'
import { plain } from './cells.js'
import { HISTOGRAM_FORMAT, HISTOGRAM_VERSION, type ReleaseJson, readHistogram } from './histogram.js'
import { REPORT_FORMAT, REPORT_VERSION, type ReportJson, readReport } from './report.js'
import { type HistogramResult, histogramResult, type ReportResult, reportResult } from './results.js'

/** Restores a histogram from its JSON. */
export function parseRelease(json: ReleaseJson): HistogramResult
/** Restores a report from its JSON. */
export function parseRelease(json: ReportJson): ReportResult
/**
 * Restores a released histogram or report from its JSON, as text or already parsed. It checks that the file agrees with
 * itself, but cannot tell whether noise was added. In TypeScript, say which it is, as in `parseRelease<ReportResult>(json)`,
 * or test `'tables' in result`.
 */
export function parseRelease<Result extends HistogramResult | ReportResult = HistogramResult | ReportResult>(
  json: string | object,
): Result
export function parseRelease(json: string | object): HistogramResult | ReportResult {
  const file = (typeof json === 'string' ? parseText(json) : json) as ReleaseJson | ReportJson
  if (describeType(file) !== 'an object') {
    throw invalidRelease(`it is ${describeType(file)}. Pass the JSON as a string, or the object that it parses to.`)
  }
  const { format, version } = file
  if (format !== HISTOGRAM_FORMAT && format !== REPORT_FORMAT)
    throw invalidRelease(`its format is not "${HISTOGRAM_FORMAT}" or "${REPORT_FORMAT}".`)
  if (!Number.isInteger(version) || version < 1) throw invalidRelease('it has no version number.')
  const newest = format === HISTOGRAM_FORMAT ? HISTOGRAM_VERSION : REPORT_VERSION
  if (version > newest) {
    const message = `This release has version ${version}, but only up to ${newest} can be read. Upgrade laplace-dp.`
    throw new LaplaceError('UNSUPPORTED_VERSION', message)
  }
  try {
    const old = version < newest ? (plain(file) as object) : undefined
    return file.format === REPORT_FORMAT
      ? reportResult(...readReport(file), old)
      : histogramResult(...readHistogram(file), old)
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
