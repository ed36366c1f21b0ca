// An analyst homes in on the busiest hour of a week, choosing each question from the answers so far.
import { queryServer } from 'laplace-dp'

const HOURS = 168
const STEPS = 8
// Each person is counted in one hour: that of their first visit. The rush is around hour 114.
const visits = Array.from({ length: HOURS }, (_, hour) => 20 + Math.round(4000 * Math.exp(-Math.abs(hour - 114) / 2)))
const server = queryServer(visits, { epsilon: 1, sensitivityLimit: STEPS })

function total(start: number, end: number): number {
  const answer = server.ask({ range: [start, end] })
  if (!answer.answered) throw new Error(answer.reason)
  console.log(`Hours ${start} to ${end - 1}: ${answer.value} ± ${answer.noise.errorBound({ beta: 0.05 })}`)
  return answer.value
}

// The two halves are disjoint, so each step asks two questions for the price of one.
let [start, end] = [0, HOURS]
while (end - start > 1) {
  const middle = Math.ceil((start + end) / 2)
  if (total(middle, end) > total(start, middle)) start = middle
  else end = middle
}
console.log(
  `\nThe search ends at hour ${start}. Joint sensitivity ${server.jointSensitivity}, ε ${server.epsilonSpent}.`,
)

console.log('The whole week, at ε = 0.5:', server.ask({ range: [0, HOURS] }, { epsilon: 0.5 }))
const firstDay = server.ask({ range: [0, 24] }, { epsilon: 0.5 })
console.log(
  'The first day, which the search left early, at ε = 0.5:',
  firstDay.answered ? firstDay.value : firstDay.reason,
)
