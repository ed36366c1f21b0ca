// Views by page, country and hour, over a public domain of 10¹² cells. The release has exactly the law of noising every
// cell and hiding the small ones, so it spends no δ. The data is synthetic.
import { histogram } from 'laplace-dp'

const countries = Array.from({ length: 100 }, (_, index) => `country-${index}`)
const views = histogram({
  epsilon: 1,
  by: { page: { count: 1e6 }, country: countries, hour: { count: 10_000 } },
  rowIsUnit: true,
  hideBelow: 30,
})
console.log(`About ${views.expectedEmptyShown?.toFixed(2)} empty cells will be shown by their noise alone.`)

// A few pages get most of the views.
const rank = new Int32Array(200_000).map((_, row) => Math.floor(1e6 ** ((row + 0.5) / 200_000)) - 1)
views.add({
  page: rank,
  country: Array.from(rank, (page, row) => countries[(page + (row % 3)) % countries.length]),
  hour: rank.map((page) => (page * 7) % 10_000),
})

const result = views.release()
const rows = [...result.rows()]
console.table(rows.slice(0, 5))
console.log(`${rows.length} of 1,000,000,000,000 cells are shown, at ε = ${result.epsilon} and δ = ${result.delta}.`)
