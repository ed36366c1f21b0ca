// The files that a release can be saved as. None takes a name from the data file, whose first line may be private.
import { parseRelease, type ReportResult } from 'laplace-dp'
import { toCsv, toHtml } from 'laplace-dp/files'
import { BETA } from '../shared/settings.js'
import type { Release } from './kept-releases.js'

const TYPES = { csv: 'text/csv', html: 'text/html', json: 'application/json' } as const

export type Format = keyof typeof TYPES

function textOf({ json }: Release, format: Format, title: string): string {
  if (format === 'json') return json
  const result = parseRelease(json) as ReportResult
  return format === 'html' ? toHtml(result, { title }) : toCsv(result.tables.result, { intervals: BETA })
}

/** `title` heads the web page. */
export function fileOf(release: Release, format: Format, title = ''): File {
  const name = `release-${release.statistic}-${release.time.replace(/[-:.]/g, '')}.${format}`
  return new File([textOf(release, format, title)], name, { type: TYPES[format] })
}
