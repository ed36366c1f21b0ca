const CAP = 'src/tables/choose/cap.ts'
const BINS = 'src/tables/choose/bins.ts'
const CAP_TEST = 'test/tables/choose/cap.test.ts'
const BOUNDS_TEST = 'test/tables/choose/bounds.test.ts'
const BOTH_TEST = 'test/tables/choose/chooser.test.ts'
const NOISE = 'noise: () => counts.noise(undefined)'

// biome-ignore format: one fault a line
export const FAULTS = [
  ['a cap chosen without noise', CAP, '!watch.test(-unitsOver(sizes, cap))', 'unitsOver(sizes, cap) > target', CAP_TEST, 'its law'],
  ['half the noise in a cap', CAP, 'budget: paid,', 'budget: paid, epsilon: 2 * epsilon,', CAP_TEST, 'its law'],
  ['rows counted in place of units', CAP, 'over += units', 'over += units * rows', CAP_TEST, 'its law'],
  ["a cap that keeps a budget's slack", CAP, 'budget: paid,', 'budget: undefined,', CAP_TEST, 'slack'],
  ['bounds chosen without noise', BINS, NOISE, 'noise: () => counts.values', BOUNDS_TEST, 'its law'],
  ['half the noise in bounds', BINS, 'countPart(share,', 'countPart({ ...share, epsilon: 2 * share.epsilon },', BOUNDS_TEST, 'its law'],
  ['a free choice', 'src/tables/choose/chooser.ts', '      pay()\n', '', BOTH_TEST, 'charged once'],
  ['a second choice for one charge', 'src/tables/once.ts', /if \(released === undefined\) \{([^}]*\})\s*lose\(\)/, '{$1', BOTH_TEST, 'charged once'],
  ['a part of the data released as the whole', 'src/tables/once.ts', 'intake.checkWhole()', '', 'test/tables/streams.test.ts', 'a part of the data'],
]
