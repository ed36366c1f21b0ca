const CAP = 'test/tables/bounding/cap.test.ts'
const CHOICES = 'test/tables/bounding/choices.test.ts'
const SPECIFICATION = 'test/tables/bounding/specification.test.ts'
const SCALING = 'test/tables/measures/scale-steps.test.ts'
const file = (name) => `src/tables/bounding/${name}.ts`

const ON_ROWS = [SPECIFICATION, 'a cap on rows']
const ON_CELLS = [SPECIFICATION, 'a cap on cells']
const ONE_UNIT = [SPECIFICATION, 'an id is one unit']
const WIPED = [CAP, 'wiped after use']

export const FAULTS = [
  // A unit that adds more than its cap.
  ['a cap on rows one too high', file('samplers'), 'rowSampler(new Reservoirs(maxRows', '$& + 1', ...ON_ROWS],
  ['a cap on cells one too high', file('samplers'), 'new Reservoirs(maxCells', '$& + 1', ...ON_CELLS],
  [
    'a cap on the rows of a cell one too high',
    file('samplers'),
    '#rows = new Reservoirs(maxRows',
    '$& + 1',
    ...ON_CELLS,
  ],
  ['a total one step too high', 'src/tables/measures/scale-steps.ts', 'guess + whole', 'guess + whole + 1', SCALING],
  ['a known cell offered again', file('samplers'), 'pair < known; pair++', 'pair < 0; pair++', ...ON_CELLS],
  ['the rows of a dropped cell kept', file('reservoirs'), 'moves[row++] = dropped', 'moves[row++] = 0', ...ON_CELLS],

  // One person taken for two, or two for one, so that a unit's rows depend on another's.
  [
    'a negative id in two shards, as a number and as text',
    file('backlog'),
    /units\[row - first\] >> 31|(?<=shardOf\()tag(?=, unit,)/g,
    '0',
    ...ONE_UNIT,
  ],
  [
    'a negative id stored as two keys',
    file('backlog'),
    /words\[to\] = tag(?=\s+.*= unit)/,
    'words[to] = 0',
    ...ONE_UNIT,
  ],
  [
    'the entries of a dictionary sent to other shards',
    file('dictionary'),
    'backlog.layout, keys.seed',
    'backlog.layout, keys.seed + 2',
    ...ONE_UNIT,
  ],
  ['the rows of a dictionary given to other units', file('shards'), 'key += own.length', '', ...ON_ROWS],
  ['the cells of two units taken for one', file('samplers'), 'pairs[2 * pair] !== unit || ', '', ...ON_CELLS],
  [
    'texts told apart by hash alone',
    'src/columns/numbering/key-table.ts',
    'return difference === 0',
    'return true',
    'test/columns/key-table.test.ts',
    'texts with one hash',
  ],

  // Rows that count though their batch failed, or count twice.
  [
    'the rows of a failed batch kept',
    file('cap'),
    'backlog = state.backlog.copy()',
    'backlog = state.backlog',
    CAP,
    'is the one refused',
  ],
  ['rows offered again after a failed draw', file('shards'), 'backlog.clear(index)', '', ...ON_ROWS],

  // Choices that can be guessed or read.
  ['a choice that favours late rows', file('choices'), '(earlier + 1) | 0', 'earlier', CHOICES, 'every 16-bit word'],
  ['random bits not wiped', file('choices'), 'bits.fill(0)', '', ...WIPED],
  ['random bits left in the pool', file('choices'), 'pool.wipeUsed()', '', ...WIPED],
  ['the chosen slots not wiped', file('reservoirs'), 'places.fill(0)', '', ...WIPED],
]
