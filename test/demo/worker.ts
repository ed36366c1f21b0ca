// The playground's worker, run in this process.
import { newJobs } from '../../demo/worker/jobs.js'

export const lines = (count, lineAt) => Array.from({ length: count }, (_, at) => `${lineAt(at)}\n`).join('')

export const settingsOf = (changes) => ({
  epsilon: 5,
  statistic: 'count',
  cap: 1,
  lower: 0,
  upper: 100,
  publicKeys: [],
  ...changes,
})

export async function open(contents, reading = {}, name = 'visits.csv') {
  const jobs = newJobs(() => {})
  return { ...jobs, opened: await jobs.open(new File([Buffer.from(contents)], name), reading) }
}

export const numberOf = (text) => Number(String(text).replace('−', '-').replaceAll(',', ''))

/** Matches a number, or its text, that is less than `margin` from `value`. */
export const near = (value, margin) => ({ asymmetricMatch: (text) => Math.abs(numberOf(text) - value) < margin })
