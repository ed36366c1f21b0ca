const RELEASE = 'test/demo/release.test.ts'

export const FAULTS = [
  [
    'half the cap in the playground',
    'demo/shared/settings.ts',
    'maxContributions: cap }',
    'maxContributions: cap >> 1 }',
    RELEASE,
  ],
  [
    "a file's name for a column in a download",
    'demo/worker/release.ts',
    "const header = ['key',",
    'const header = [settings.columns.key,',
    RELEASE,
  ],
  ['keys that tie keep their order', 'demo/worker/key-order.ts', ' || (a < b ? -1 : 1)', '', RELEASE],
]
