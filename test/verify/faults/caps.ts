const CAP = 'test/histogram/caps/cap.test.ts'
const CAPS = 'test/histogram/caps/caps.test.ts'
const SCALING = 'test/histogram/measures/scale-steps.test.ts'
const file = (name) => `src/histogram/caps/${name}.ts`

export const FAULTS = [
  [
    'a cap on rows one too high',
    file('sample'),
    'unitCount, rows, maxRows,',
    'unitCount, rows, maxRows + 1,',
    CAP,
    'five rows.*in one batch',
  ],
  [
    'a cap on cells one too high',
    file('sample'),
    'Math.min(limits.maxCells,',
    'Math.min(limits.maxCells + 1,',
    CAP,
    'a cap on cells alone',
  ],
  [
    'a cap in each cell one too high',
    file('sample'),
    'chosen, maxRows,',
    'chosen, maxRows + 1,',
    CAP,
    'five cells.*in one batch',
  ],
  ['a total one step too high', 'src/histogram/measures/scale-steps.ts', 'guess + whole', 'guess + whole + 1', SCALING],
  [
    'a choice of rows that favours late ones',
    file('choices'),
    'halves[next], most + 1)',
    'halves[next], most)',
    CAP,
    'five rows.*in one batch',
  ],
  [
    'a choice of cells that favours late ones',
    file('cell-chooser'),
    'below(index + 1)',
    'below(index)',
    CAP,
    'five cells.*in one batch',
  ],
  ['a choice that rejects no bits', file('choices'), 'lower >= 0x10000 % count', 'true', CAPS, 'every 16-bit word'],
  [
    'many choices that reject no bits',
    file('choices'),
    '(product & 0xffff) - most - 1',
    '0',
    CAPS,
    'many choices at once',
  ],
  [
    'earlier rows left out of the odds',
    file('reservoirs'),
    'seen.set(before.seen)',
    'seen.set(before.seen.map((count) => Math.min(count, cap)))',
    CAP,
    'five rows.*after every row',
  ],
  ['random bits not wiped', file('choices'), 'this.#halves.fill(0)', '', CAP, 'wiped after use'],
  ['random bits left in the pool', file('choices'), 'this.#pool.wipeUsed()', '', CAP, 'wiped after use'],
  ['the chosen slots not wiped', file('choices'), '    this.#room.fill(0)\n', '', CAP, 'wiped after use'],
  ['the units of a failed batch kept', file('shard'), 'this.units.truncate(size)', '', CAP, 'having flushed a buffer'],
]
