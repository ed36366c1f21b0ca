// Releases an hour of the day. Hours lie on a circle, where 23 is next to 0, so adding noise to the number will not do.
import { metricMechanism } from 'laplace-dp'

const HOURS = Array.from({ length: 24 }, (_, hour) => hour)

function hoursApart(a: number, b: number): number {
  const gap = Math.abs(a - b)
  return Math.min(gap, 24 - gap)
}

// The private value is one person's bedtime. No two are over 12 hours apart, so this hides any change to it.
const bedtime = metricMechanism({ epsilon: 8, sensitivity: 12, outputs: HOURS, metric: hoursApart })
console.log(`A bedtime of 23:00 was released as ${bedtime.release(23)}:00.`)

console.log('\nWhat 5,000 people with that bedtime would release:')
const picks = Array.from({ length: 5000 }, () => bedtime.release(23))
for (const hour of [...HOURS.slice(12), ...HOURS.slice(0, 12)]) {
  const people = picks.filter((pick) => pick === hour).length
  console.log(`${String(hour).padStart(2)}:00 ${'#'.repeat(Math.round(people / 20))} ${people}`)
}
