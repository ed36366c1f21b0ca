// Marketing measurement: clicks and conversions per campaign, capped for each user, then rates with intervals.
import { type DiscreteLaplaceLaw, histogram, type LaplaceLaw, privacyBudget } from 'laplace-dp'
import { ratioInterval } from 'laplace-dp/analysis'

type Event = { user: number; campaign: string }

/** Made-up campaigns, with each one's clicks and chance of a conversion. */
const CAMPAIGNS = [
  { name: 'spring', clicks: 60_000, chance: 0.02 },
  { name: 'sale', clicks: 30_000, chance: 0.08 },
  { name: 'newsletter', clicks: 4000, chance: 0.05 },
  { name: 'podcast', clicks: 150, chance: 0.1 },
]

function makeEvents(): { clicks: Event[]; conversions: Event[] } {
  const clicks: Event[] = []
  const conversions: Event[] = []
  for (const { name, clicks: count, chance } of CAMPAIGNS) {
    for (let click = 0; click < count; click++) {
      const event = { user: clicks.length % 50_000, campaign: name }
      clicks.push(event)
      if (click < count * chance) conversions.push(event)
    }
  }
  // One account converts 500 times. The cap keeps it from swaying the result, and hides it like anyone else.
  for (let repeat = 0; repeat < 500; repeat++) conversions.push({ user: -1, campaign: 'newsletter' })
  return { clicks, conversions }
}

const budget = privacyBudget({ epsilon: 1 })

function releaseCounts(
  events: Event[],
  epsilon: number,
  maxContributions: number,
): { values: ArrayLike<number>; noise: DiscreteLaplaceLaw | LaplaceLaw } {
  const by = { campaign: CAMPAIGNS.map(({ name }) => name) }
  const counts = histogram({ epsilon, budget, by, unit: 'user', maxContributions })
  counts.add(events)
  return counts.release()
}

// Conversions are few, so noise matters more to them, and they get more of the budget.
const events = makeEvents()
const clicks = releaseCounts(events.clicks, 0.3, 3)
const conversions = releaseCounts(events.conversions, 0.7, 2)

const percent = (share: number): string => (Number.isFinite(share) ? `${(100 * share).toFixed(2)}%` : 'unknown')
console.log('Capped conversions per capped click. All of the intervals hold together, with 95% confidence.')
console.table(
  CAMPAIGNS.map(({ name }, cell) => {
    const { lower, upper } = ratioInterval(conversions.values[cell], clicks.values[cell], {
      noise: { numerator: conversions.noise, denominator: clicks.noise },
      beta: 0.05,
      cells: CAMPAIGNS.length,
      // The two caps are applied apart, so nothing keeps this rate below 1.
      within: [0, Number.POSITIVE_INFINITY],
    })
    const counts = { clicks: clicks.values[cell], conversions: conversions.values[cell] }
    return { campaign: name, ...counts, 'rate from': percent(lower), 'rate to': percent(upper) }
  }),
)
console.log(`Spent ε = ${budget.epsilonSpent.toFixed(2)} of ${budget.epsilon}.`)
