import type { Jobs } from '../shared/messages.js'
import { Problem } from '../shared/problem.js'
import type { Reading } from '../shared/reading.js'
import { boundsFor, capFor } from './choices.js'
import { openFile } from './open.js'
import { problemOf } from './plain-words.js'
import { preview, publish } from './release.js'
import type { Source } from './source.js'

/** The jobs on one file. Each fails with a `Problem`, in the page's words. */
export function newJobs(onProgress: (part: number) => void): Jobs {
  let given: [File, Reading]
  let source: Source
  const explain = async (error: unknown): Promise<never> => {
    throw new Problem(await problemOf(error, ...given))
  }
  return {
    async open(file, reading) {
      given = [file, reading]
      const result = await openFile(file, reading, onProgress).catch(explain)
      source = result.source
      return result.opened
    },
    preview: (settings) => preview(source, settings).catch(explain),
    publish: (settings) => publish(source, settings).catch(explain),
    chooseCap: (settings, epsilon) => capFor(source, settings, epsilon).catch(explain),
    chooseBounds: (settings, epsilon) => boundsFor(source, settings, epsilon).catch(explain),
  }
}
