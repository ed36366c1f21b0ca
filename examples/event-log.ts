// From an event log, in which some users appear thousands of times, to a release. The data is synthetic.
import { type HistogramResult, histogram, parseRelease, privacyBudget } from 'laplace-dp'

interface Purchase {
  user: string
  campaign: string
  search: string
  amount: number
}

const campaigns = ['spring', 'sale', 'autumn']
const purchases = Array.from(
  { length: 30_000 },
  (_, index): Purchase => ({
    user: index % 10 === 0 ? 'a-reseller' : `user-${index % 9001}`,
    campaign: campaigns[index % 7 < 5 ? 0 : 1],
    search: index % 50 === 1 ? `a rare search ${index}` : ['boots', 'coat', 'scarf'][index % 3],
    amount: 5 + (index % 40),
  }),
)

// The three releases are about the same people, so their costs add up.
const budget = privacyBudget({ epsilon: 2, delta: 1e-6 })

const orders = histogram({ epsilon: 0.5, by: { campaign: campaigns }, unit: 'user', maxContributions: 4, budget })
console.log(`Before any data: all counts will be within ${orders.noise.errorBound({ beta: 0.05, cells: 3 })} (95%).`)
const json = JSON.stringify(orders.add(purchases).release())

const revenue = histogram({
  epsilon: 0.5,
  by: { campaign: campaigns },
  unit: 'user',
  sum: { column: 'amount', maxTotal: 150 },
  budget,
})
console.log('Revenue, with each user scaled down to 150 at most:')
console.table([...revenue.add(purchases).release().rows()])

const searches = histogram({
  epsilon: 1,
  delta: 1e-6,
  by: { search: 'unknown' },
  unit: 'user',
  maxCells: 3,
  maxPerCell: 1,
  budget,
})
console.log(`Users by search, where the noisy count is at least ${searches.threshold}:`)
console.table([...searches.add(purchases).release().rows()])

// Whoever gets the JSON can work out intervals. They cover the capped counts.
const published = parseRelease<HistogramResult>(json)
console.log('Orders, read back from the published JSON:')
console.table([...published.rows()].map((row, at) => ({ ...row, ...published.interval(at, { beta: 0.05 }) })))
console.log('Secret, for the holder of the data alone:', orders.diagnostics())
