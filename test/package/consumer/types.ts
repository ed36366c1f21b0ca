import { discreteLaplaceMechanism, type HistogramResult, histogram, laplaceMechanism } from 'laplace-dp'
import * as analysis from 'laplace-dp/analysis'
import * as files from 'laplace-dp/files'
import { fileLedger } from 'laplace-dp/node'
import * as sql from 'laplace-dp/sql'
import { insecureSeededEntropy } from 'laplace-dp/testing'

const counts = discreteLaplaceMechanism({ epsilon: 1, sensitivity: 1, entropy: insecureSeededEntropy(1) })
export const cells: Int32Array = counts.release(new Uint8Array(4))
export const later: Promise<number[]> = counts.releaseAsync([1, 2])
export const result: HistogramResult = histogram({ epsilon: 1, by: {}, rowIsUnit: true }).release()
export const others: object[] = [analysis, files, sql, fileLedger]

// Each of these would pass if the types had decayed to `any`.
// @ts-expect-error
laplaceMechanism({ epsilon: 1 })
// @ts-expect-error
export const wrong: Float32Array = counts.release(new Int32Array(4))
