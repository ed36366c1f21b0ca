const RELEASE = 'test/demo/release.test.ts'
const READING = 'test/demo/reading.test.ts'

export const FAULTS = [
  [
    'half the cap in the playground',
    'demo/shared/settings.ts',
    'maxContributions: cap }',
    'maxContributions: cap >> 1 }',
    RELEASE,
  ],
  ["a file's name for a column in a download", 'demo/worker/release.ts', " || field === 'unit'", '', RELEASE],
  [
    'a first row that is taken for the header with no question',
    'demo/worker/header-doubt.ts',
    'names.some(isLikeRows)',
    'names.every(isLikeRows)',
    READING,
  ],
  ['a row that is cut off with the footer', 'demo/worker/footer.ts', '.at(-lines)', '.at(-lines - 1)', READING],
]
