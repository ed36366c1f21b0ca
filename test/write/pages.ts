// Releases to make pages of.
import { type ReportResult, tabulate } from '../../src/index.js'

export const ROWS = Array.from({ length: 900 }, (_, row) => ({
  user: row % 600,
  shop: 'abc'[row % 3],
  tag: `tag ${row % 2}`,
  spend: row % 70,
  at: `2026-01-${10 + (row % 9)}`,
}))

const spend = { column: 'spend', lower: 0, upper: 50 }
const moments = { mean: { kind: 'mean', ...spend }, variance: { kind: 'variance', ...spend } }

export const EVERY_KIND = {
  epsilon: 5,
  delta: 1e-6,
  unit: 'user',
  maxContributions: 2,
  consistent: true,
  outside: 'skip',
  dimensions: {
    shop: { keys: ['a', 'b'], other: 'Other' },
    tag: 'unknown',
    band: { column: 'spend', edges: [0, 10, 20, 40], other: 'Other' },
    day: { column: 'at', time: 'day', from: '2026-01-01', to: '2026-02-01' },
  },
  tables: {
    total: { by: [] },
    shops: {
      by: ['shop'],
      measures: {
        visits: { kind: 'count' },
        visitors: { kind: 'distinct' },
        sum: { kind: 'sum', ...spend },
        ...moments,
        median: { kind: 'quantile', at: 0.5, step: 0.5, ...spend },
      },
    },
    days: { by: ['day', 'shop'], measures: { visitors: { kind: 'distinct' }, ...moments } },
    bands: { by: ['shop', 'band'], measures: { upTo: { kind: 'cumulative', along: 'band' } } },
    found: { by: ['tag'], measures: { count: { kind: 'count', weight: 9 } } },
    common: { by: ['band'], hideBelow: 3 },
  },
}

export function released(plan, rows: object[] = ROWS): ReportResult {
  return tabulate(plan).add(rows).release() as ReportResult
}

export const HOSTILE = [
  '</script><script>document.title = "ran"</script>',
  '</SCRIPT ><img src="pixel.png" onerror="document.title = 1">',
  '<!--<script>',
  '</title></style><iframe src="frame.html">',
  '" onfocus="document.title = 1" autofocus="',
  '&lt;b&gt; $& {x}',
  'right\u202eleft',
]

/** Hostile text as keys, as `other`, and as the names of the unit, a dimension and a measure. */
export function hostileRelease(): ReportResult {
  const [unit, other, key, , measure] = HOSTILE
  const plan = {
    epsilon: 9,
    delta: 1e-6,
    unit,
    maxContributions: 1,
    dimensions: { [key]: { keys: HOSTILE.slice(2), other }, found: 'unknown', day: EVERY_KIND.dimensions.day },
    tables: {
      listed: { by: [key] },
      lines: { by: ['day', key], measures: { [measure]: { kind: 'count' } } },
      found: { by: ['found'] },
    },
  }
  const textAt = (row) => HOSTILE[row % HOSTILE.length]
  return released(
    plan,
    ROWS.map(({ at }, row) => ({ [unit]: row, [key]: textAt(row), found: textAt(row), at })),
  )
}
