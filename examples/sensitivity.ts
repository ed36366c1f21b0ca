// Works out how far one person can move a result, checks a guess by brute force, and enforces a bound on a vector.
import { clipNorm, discreteLaplaceMechanism, sensitivity } from 'laplace-dp'

const perCampaign = sensitivity.histogram({ maxCells: 4, maxPerCell: 2 })
const mechanism = discreteLaplaceMechanism({ epsilon: 1, sensitivity: perCampaign })
console.log(`Two conversions in each of four campaigns: sensitivity ${perCampaign}.`)
console.log('  Released counts:', mechanism.release([1200, 340, 88, 0, 615]))

const quarters = [0, 3, 6, 9].map((month) => ({ range: [month, month + 3] }))
console.log(`Four quarters together: ${sensitivity.joint(quarters, { cells: 12 })}.`)
console.log(`With the whole year too: ${sensitivity.joint([...quarters, { range: [0, 12] }], { cells: 12 })}.`)

// A median feels steady, but one rating can move it across the whole scale.
const median = (ratings: number[]): number => ratings.toSorted((a, b) => a - b)[ratings.length >> 1] ?? 3
const { atLeast, witness } = sensitivity.measure(median, { universe: [1, 2, 3, 4, 5], maxSize: 4 })
console.log(`The median of ratings from 1 to 5 has sensitivity at least ${atLeast}. Compare`, ...witness)

const minutesByApp = [300, 120, 60]
console.log(
  `One person's minutes, clipped to a norm of ${sensitivity.vectorSum({ norm: 120 })}:`,
  clipNorm(minutesByApp, 120),
)
