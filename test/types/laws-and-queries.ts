// Compiled against the build by types.test.ts, and never run.
import {
  type AskOptions,
  clipNorm,
  type DiscreteLaplaceLaw,
  discreteLaplace,
  type LaplaceLaw,
  laplace,
  queryServer,
  sensitivity,
} from 'laplace-dp'
import { ratioInterval } from 'laplace-dp/analysis'

declare const noise: LaplaceLaw | DiscreteLaplaceLaw
declare const vector: number[] | Float64Array
declare const options: AskOptions

const server = queryServer([1, 2], { epsilon: 1 })
const queries = [{ range: [0, 1] }, { indices: [1] }, { weights: [1, 2] }]
const answers = queries.map((query) => server.ask(query, options))
export const values: number[] = answers.flatMap((answer) => (answer.answered ? [answer.value] : []))

export const draws: Float64Array = noise.fill(new Float64Array(2))
export const singles: Float32Array = laplace(1).fill(new Float32Array(2))
export const integers: Int32Array = discreteLaplace(1).fill(new Int32Array(2))
export const clipped: ArrayLike<number> = clipNorm(vector, 1)

const within = [0, 1]
export const rate = ratioInterval(1, 2, { noise, beta: 0.05, within })
export const measured = sensitivity.measure((database) => database.length, { universe: [0], maxSize: 1 })

// @ts-expect-error: reals do not fit in integers.
noise.fill(new Int32Array(2))
const groups = server.ask({ partition: [0, 1] })
// @ts-expect-error: a partition gives an array.
export const total: number = groups.answered ? groups.value : 0
