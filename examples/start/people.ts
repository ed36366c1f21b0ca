import { insecureSeededEntropy } from 'laplace-dp/testing'
import { readSource } from '../../src/cli/input/source.js'
import { startSession } from '../../src/cli/session.js'

/** Some people, as columns. Sex is coded as in the American Community Survey: 1 is male and 2 is female. */
export type People = { AGEP: ArrayLike<number>; SEX: ArrayLike<number> }

/** A made-up village. Its generator is seeded, which is fine for inventing people and never for noise. */
export function syntheticPeople(count: number): People {
  const bytes = new Uint8Array(3 * count)
  insecureSeededEntropy('village')(bytes)
  return {
    AGEP: Array.from({ length: count }, (_, person) =>
      Math.floor((bytes[3 * person] * (60 + bytes[3 * person + 1] / 6)) / 256),
    ),
    SEX: Array.from({ length: count }, (_, person) => 1 + (bytes[3 * person + 2] & 1)),
  }
}

/** Streams a census file through the command line's reader, which copes with files as people save them. */
export async function readCensus(path: string, take: (people: People) => void): Promise<void> {
  const source = { path, dialect: {}, where: [], missingMarkers: [], skipMissing: false }
  const fields = ['AGEP', 'SEX'].map((column) => ({ column, type: 'number', required: true }) as const)
  const session = startSession(process)
  await readSource(source, fields, session, ({ columns }) => take({ AGEP: columns[0], SEX: columns[1] } as People))
  for (const warning of session.warnings) console.error(warning)
}
