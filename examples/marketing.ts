// Marketing measurement: the share of each campaign's visitors who convert, with intervals.
import { tabulate } from 'laplace-dp'

type Event = { user: number; campaign: string }

/** Made-up campaigns, with each one's visitors and their chance of converting. */
const CAMPAIGNS = [
  { name: 'spring', visitors: 60_000, chance: 0.02 },
  { name: 'sale', visitors: 30_000, chance: 0.08 },
  { name: 'newsletter', visitors: 4000, chance: 0.05 },
  { name: 'podcast', visitors: 150, chance: 0.1 },
]

const clicks: Event[] = []
const conversions: Event[] = []
for (const [at, { name, visitors, chance }] of CAMPAIGNS.entries()) {
  for (let visitor = 0; visitor < visitors; visitor++) {
    const event = { user: 25_000 * at + visitor, campaign: name }
    // Most visitors click once, and a few click dozens of times.
    for (let click = 0; click < 50 / (1 + (visitor % 97)); click++) clicks.push(event)
    if (visitor % 100 < 100 * chance) conversions.push(event)
  }
}

// Join the two logs first, into one row for each user and campaign. Capping them apart would drop many clicks and few
// conversions, and so inflate every rate.
const keyOf = ({ user, campaign }: Event): string => `${user} ${campaign}`
const converted = new Set(conversions.map(keyOf))
const visits = new Map(clicks.map((click) => [keyOf(click), { ...click, converted: converted.has(keyOf(click)) }]))

const report = tabulate({
  epsilon: 1,
  unit: 'user',
  maxContributions: 3,
  dimensions: { campaign: CAMPAIGNS.map(({ name }) => name) },
  tables: {
    campaigns: {
      by: ['campaign'],
      measures: {
        visitors: { kind: 'count' },
        rate: { kind: 'mean', column: 'converted', lower: 0, upper: 1, weight: 3 },
      },
    },
  },
})
await report.addAll(visits.values())
const { campaigns } = report.release().tables

const percent = (share: number): string => (Number.isNaN(share) ? 'too few to say' : `${(100 * share).toFixed(2)}%`)
console.log('Visitors who converted, at ε = 1. All of the intervals hold together, with 95% confidence.')
console.table(
  Array.from(campaigns.rows(), ({ campaign, visitors, rate }, row) => {
    const { lower, upper } = campaigns.measures.rate.interval(row, { beta: 0.05, cells: CAMPAIGNS.length })
    return { campaign, visitors, rate: percent(rate), from: percent(lower), to: percent(upper) }
  }),
)
