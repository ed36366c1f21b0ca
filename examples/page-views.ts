// A release in the shape of Wikimedia's historical page views: listed (project, page) pairs by country, rows counted
// beforehand, noise of scale 30, and only cells of at least 450 published. The data is synthetic.
//
//   npx tsx examples/page-views.ts          5 million cells
//   npx tsx examples/page-views.ts 500000   125 million cells
import { histogram } from 'laplace-dp'

const pageCount = Number(process.argv[2] ?? 20_000)
const projects = ['en.wikipedia', 'de.wikipedia', 'ja.wikipedia', 'fr.wiktionary']
const pages = Array.from({ length: pageCount }, (_, rank): [string, number] => [projects[rank % 4], 1000 + rank])
const countries = Array.from({ length: 250 }, (_, index) => `country-${index}`)

const views = histogram({
  epsilon: 1,
  by: { pages: { columns: ['project', 'page'], tuples: pages }, country: countries },
  counted: { column: 'views', sensitivity: 30 },
  hideBelow: 450,
})

// Each page is read in four countries, and less the lower its rank.
for (let place = 1; place <= 4; place++) {
  views.add({
    project: pages.map(([project]) => project),
    page: pages.map(([, page]) => page),
    country: pages.map((_, rank) => countries[(rank * 7 + place * 61) % countries.length]),
    views: pages.map((_, rank) => Math.floor((40 * pageCount) / (rank + 1) / place)),
  })
}

const start = performance.now()
const result = views.release()
const published = [...result.rows()]
const seconds = (performance.now() - start) / 1000

console.table(published.slice(0, 5))
console.log(
  `${pages.length * countries.length} cells got noise of scale ${result.noise.scale}, and ${published.length} are shown.`,
)
console.log(`Noising and listing took ${seconds.toFixed(3)} s.`)
console.log(`The process peaked at ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB.`)
