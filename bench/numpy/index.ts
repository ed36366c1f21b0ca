import { execFileSync, spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const SCRIPT = fileURLToPath(new URL('laplace.py', import.meta.url))

/**
 * The median nanoseconds a value of adding NumPy's `Generator.laplace` noise to an array of `size` doubles, in place.
 * Python times itself, so its start-up is left out. It is undefined where Python or NumPy is missing.
 */
export function timeNumpy(size: number, scale: number): number | undefined {
  if (spawnSync('python3', ['-c', 'import numpy']).status !== 0) return undefined
  return Number(execFileSync('python3', [SCRIPT, String(size), String(scale)], { encoding: 'utf8' }))
}
