const SUM = 'test/analysis/sum-of-noise.test.ts'
const TREE = 'test/analysis/tree.test.ts'
const COUNTS = 'test/analysis/consistent-counts.test.ts'

export const FAULTS = [
  ['a bound for one sum given for many', 'src/analysis/sum-bound.ts', 'Math.log(sums) -', '-', SUM, 'exact law'],
  ['a bound on a sum that is too tight', 'src/analysis/sum-bound.ts', 'logOdds - 1', 'logOdds - 3', SUM, 'exact law'],
  ["a parent's error left out", 'src/fit/nested.ts', ' + share * share * above.variances[parent]', '', TREE, 'dense'],
  ['tables weighted alike', 'src/analysis/nesting.ts', 'variance: law.variance', 'variance: 1', COUNTS, 'real noise'],
  [
    'the first of equal remainders favoured',
    'src/analysis/apportion.ts',
    'owed = tied / 2',
    'owed = 1e4',
    TREE,
    'evenly',
  ],
  ['a large total missed', 'src/analysis/apportion.ts', 'cells[largest] += left', '', TREE, 'met exactly'],
]
