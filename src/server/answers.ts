import type { Sampler } from '../kernel/sampler.js'
import type { CheckedQuery } from '../sensitivity/queries.js'
import { copyResult } from '../sensitivity/vectors.js'
import type { Counts } from './counts.js'

/** Evaluates a query that has been paid for, and adds its noise. Nothing else in the server reads the counts. */
export function noisyValue(query: CheckedQuery, counts: Counts, sampler: Sampler): number | number[] {
  if (query.kind === 'count') return noiseTotal(counts.total(query.spans), sampler)
  if (query.kind === 'weights') return sampler.noiseExact(counts.weightedTotal(query.weights))
  if (query.kind === 'partition') {
    const totals = counts.groupTotals(query.groupOf, query.groups)
    return Array.isArray(totals) ? totals.map((total) => noiseTotal(total, sampler)) : noiseAll(totals, sampler)
  }
  const { compute } = query
  const result = compute(counts.copy())
  const values = copyResult('The result of compute', result)
  return typeof result === 'number' ? sampler.noiseNumber(result) : noiseAll(values, sampler)
}

function noiseTotal(total: number | bigint, sampler: Sampler): number {
  return typeof total === 'number' ? sampler.noiseNumber(total) : Number(sampler.noiseBigInt(total))
}

function noiseAll(values: Float64Array, sampler: Sampler): number[] {
  sampler.noiseArray(values, values)
  return Array.from(values)
}
