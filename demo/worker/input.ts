import { spellOption } from '../../src/columns/spelling.js'
import { type DataFile, fileOfBlob } from '../../src/read/input.js'
import type { Settings } from '../../src/read/options.js'
import type { Dialect } from '../shared/messages.js'

export const dataFileOf = (file: File): DataFile => ({ ...fileOfBlob(file), name: 'the file' })

export function settingsOf(dialect: Dialect, missingMarkers: readonly string[] = []): Settings {
  return { ...dialect, missingMarkers, where: [], spell: spellOption, encodingAdvice: 'Save it as UTF-8.' }
}
