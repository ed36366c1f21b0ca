import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

/** The path of a real data file, kept beside the repository. Where it is absent the test skips, and says so. */
export function sharedFile(context, name) {
  const path = fileURLToPath(new URL(`../../../shared/data/${name}`, import.meta.url))
  if (!existsSync(path)) {
    console.warn(`Skipped "${context.task.name}": ../shared/data/${name} is absent.`)
    context.skip(`../shared/data/${name} is absent`)
  }
  return path
}
