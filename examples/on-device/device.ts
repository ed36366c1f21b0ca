// Runs on each user's device. The true answer never leaves it.
import { discreteLaplaceMechanism, sensitivity } from 'laplace-dp'

export const ANSWERS: readonly string[] = ['light', 'dark', 'system', 'high contrast']

// The server sees who reports, so what is hidden is one answer against another: two cells change, by 1 each.
export const mechanism = discreteLaplaceMechanism({
  epsilon: 2,
  sensitivity: sensitivity.histogram({ neighbours: 'replace' }),
})

/** Every call spends ε anew. To retry a failed upload, send the same report again. */
export function noisyReport(answer: string): number[] {
  return mechanism.release(ANSWERS.map((candidate) => Number(candidate === answer)))
}

export async function send(report: number[], server: string): Promise<void> {
  const response = await fetch(new URL('report', server), { method: 'POST', body: JSON.stringify(report) })
  if (!response.ok) throw new Error(`The server refused the report: ${await response.text()}`)
}
