export type { ReadOptions } from './read/options.js'
export { type FileContents, type ReadResult, readInto } from './read/read-into.js'
export { type CsvOptions, toCsv } from './write/csv.js'
export { type HtmlOptions, toHtml } from './write/html.js'
