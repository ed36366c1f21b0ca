const CAP = 'src/tables/choose/cap.ts'
const SIZES = 'src/tables/choose/unit-sizes.ts'
const BOUNDS = 'src/tables/choose/bounds.ts'
const BINS = 'src/tables/choose/bins.ts'
const CHOOSER = 'src/tables/choose/chooser.ts'
const CAP_TEST = 'test/tables/choose/cap.test.ts'
const BOUNDS_TEST = 'test/tables/choose/bounds.test.ts'
const BOTH_TEST = 'test/tables/choose/chooser.test.ts'
const CLI_TEST = 'test/cli/choose.test.ts'
const NOISE = 'noise: () => counts.noise(undefined)'

export const FAULTS = [
  [
    'a cap chosen without noise',
    CAP,
    '!watch.test(-unitsOver(sizes, cap))',
    'unitsOver(sizes, cap) > target',
    CAP_TEST,
    'its law',
  ],
  ['half the noise in a cap', CAP, 'budget: paid,', 'budget: paid, epsilon: 2 * epsilon,', CAP_TEST, 'its law'],
  ['rows counted in place of units', CAP, 'over += units', 'over += units * rows', CAP_TEST, 'its law'],
  ["a cap that keeps a budget's slack", CAP, 'budget: paid,', 'budget: undefined,', CAP_TEST, 'slack'],
  ['a cap charged twice', CAP, 'budget: paid,', '', BOTH_TEST, 'charged once'],
  ['a cap past atMost', CAP, 'Math.min(cap, atMost)', 'cap', CAP_TEST, 'stop at atMost'],
  ['a missing unit let through', SIZES, 'missing >= 0', 'false', BOTH_TEST, 'missing unit'],
  ['bounds chosen without noise', BINS, NOISE, 'noise: () => counts.values', BOUNDS_TEST, 'its law'],
  [
    'half the noise in bounds',
    BINS,
    'countPart(share,',
    'countPart({ ...share, epsilon: 2 * share.epsilon },',
    BOUNDS_TEST,
    'its law',
  ],
  ['a threshold for one empty bin', BOUNDS, 'maxCells: BINS', 'maxCells: 1', BOUNDS_TEST, 'empty bins'],
  ['bounds that are both 0', BOUNDS, 'lower === upper ? 1 : upper', 'upper', BOUNDS_TEST, 'every measure'],
  ['a free choice', CHOOSER, 'if (!isCharged) rule.charge()', '', BOTH_TEST, 'charged once'],
  ['a second choice for one charge', CHOOSER, '      counter = undefined\n', '', BOTH_TEST, 'charged once'],
  ['other bins in DuckDB', BINS, '}) <= ', '}) < ', CLI_TEST, 'each power of two'],
]
