// `npm run prove` plants its own faults in the coefficients and margins, so only two of those are here.
const CELL = 'src/kernel/rungs/cell.ts'
const HANDING = 'src/kernel/rungs/handover.ts'
const LADDER = 'src/kernel/ladder.ts'
const LISTS = 'src/kernel/lists.ts'
const MARGINS = 'src/kernel/rungs/margins.ts'
const RELEASE = 'src/noise/release.ts'
const RESERVE = 'src/kernel/reserve.ts'
const SAMPLER = 'src/kernel/sampler.ts'
const SHORT_RUNG = 'assembly/short-rung.ts'

const AGREEMENT = 'test/kernel/agreement.test.ts'
const ENTROPY = 'test/base/entropy.test.ts'
const HANDOVER = 'test/kernel/rungs/handover.test.ts'
const VERIFY = 'test/verify/short-form.test.ts'

const ON_INTEGERS = [AGREEMENT, 'discrete law every.*scale 1$']
const ON_REALS = [AGREEMENT, 'continuous law every.*scale 1$']
const ON_REALS_AHEAD = [AGREEMENT, 'reserve of reals.*scale 1$']
const inReserveTest = (pattern) => ['test/kernel/reserve.test.ts', pattern]
const inListTest = (pattern) => ['test/kernel/lists.test.ts', pattern]
const SMALL_INTEGERS = inReserveTest('wasm.*small calls at scale 1 ')
const SMALL_REALS = inReserveTest('small calls on reals')
const WIPED = inReserveTest('wasm.*keeps nothing')

export const FAULTS = [
  // A rung that decides what it should hand over.
  ['no allowance for unread digits', MARGINS, 'return scale * powerOfTwo(', 'return 0 * powerOfTwo(', ...ON_REALS],
  [
    'a U below the table of logarithms',
    MARGINS,
    'step * 2 ** -17',
    'step * 2 ** -18',
    AGREEMENT,
    'discrete law every.*scale 1000000$',
  ],
  [
    'an 8-bit edge that is not handed over',
    'src/kernel/rungs/table.ts',
    'if (edge >= 0) table',
    'if (edge >= 0 && group !== 7) table',
    VERIFY,
    '8-bit',
  ],
  [
    'two 8-bit edges in a group taken for one',
    'src/kernel/rungs/table.ts',
    'hasOneEdge ? base : -2',
    'base',
    VERIFY,
    '8-bit',
  ],
  [
    '16 bits taken for 32',
    'src/kernel/run-rung.ts',
    'powerOfTwo(-8 * drawnBytes)',
    'powerOfTwo(-32)',
    VERIFY,
    'on 16 bits',
  ],

  // A cell that is handed over with the wrong bits.
  [
    'a redraw of undecided cells',
    HANDING,
    'return count >= 32 ? -1 : count > 0 ? ~(-1 >>> count) : 0',
    'return 0',
    ...ON_INTEGERS,
  ],
  ['zeros taken for drawn bits', HANDING, 'leadingBits(8 * drawnBytes)', 'leadingBits(8 * wordBytes)', ...ON_INTEGERS],
  ['fresh bits for only half of a block', HANDING, 'Bytes, 8 * count', 'Bytes, 4 * count', HANDOVER, 'keeps its'],
  ['a redraw on the last rung', CELL, 'BigInt(low >>> 0)', 'BigInt((low >>> 11) * 2048)', ...ON_REALS],
  [
    'one fresh byte for two looked-up cells',
    SHORT_RUNG,
    'fresh + entry',
    'fresh + (entry >> 1)',
    HANDOVER,
    'looked up',
  ],
  [
    'one fresh word for two cells',
    SHORT_RUNG,
    'size * listed, BITS',
    'size * (listed >> 1), BITS',
    HANDOVER,
    'hands over',
  ],
  ['far noise cut to 16 bits', LADDER, 'isShort ? 2 ** 15', 'isShort ? 2 ** 30', AGREEMENT, 'at scale 1399'],

  // Secrets left where they can be read.
  ['a wipe that is not redone', 'src/kernel/backend/backends.ts', 'unwiped?.wipe()', '', HANDOVER, 'redone'],
  [
    '8-bit words left in an allocate array',
    'assembly/layout.ts',
    'erase(SHORT_BITS, 2 * shortCount)',
    '',
    'test/kernel/allocate.test.ts',
    'case 0.*nothing else',
  ],
  [
    'linear memory given to a source',
    'src/base/entropy.ts',
    'target.set(new Uint8Array(this.#buffer, this.#next, taken), filled)',
    'this.#source(target.subarray(filled, filled + taken))',
    ENTROPY,
    'linear memory',
  ],

  // The reserve of integers.
  ['no noise from the reserve', RESERVE, 'const y = x + draws[at]', 'const y = x', ...SMALL_INTEGERS],
  ['half the noise from the reserve', RESERVE, 'const k = draws[at]', 'const k = draws[at] >> 1', ...SMALL_INTEGERS],
  ['the draws of a short list used again', RESERVE, 'this.left -= length', '', ...SMALL_INTEGERS],
  [
    'a short array served from too few draws',
    SAMPLER,
    'this.reserve.left >= count',
    'this.reserve.left > 0',
    ...SMALL_INTEGERS,
  ],
  ['a far draw lost from the reserve', RESERVE, 'return far ?? k', 'return k', ...inReserveTest('too large')],
  [
    'a far draw skipped by a short list',
    RESERVE,
    'if (this.#far !== undefined) return false',
    '',
    ...inReserveTest('too large'),
  ],
  ['a used draw left in the reserve', RESERVE, 'draws[at] = 0', '', ...WIPED],
  ['the draw of a single value left in the reserve', RESERVE, /draws\[at\] = 0(?=\s+return y)/, '', ...WIPED],
  ['a reserve in a start-up snapshot', SAMPLER, ' || isBuildingSnapshot()', '', ...inReserveTest('snapshot')],
  [
    'a reserve that serves past a budget',
    'src/noise/mechanisms.ts',
    'budget === undefined ? unbudgeted',
    'true ? unbudgeted',
    ...inReserveTest('wasm.*budget'),
  ],

  // The reserve of reals.
  ['no noise on reals drawn ahead', RESERVE, 'x - base + noise[at]', 'x - base', ...SMALL_REALS],
  [
    'half the noise on reals drawn ahead',
    RESERVE,
    'RESERVE_DRAWS, margins.scale)',
    'RESERVE_DRAWS, margins.scale / 2)',
    ...SMALL_REALS,
  ],
  [
    'one block of reals drawn ahead used again',
    'assembly/unrounded-noise.ts',
    'unroundedReals(first, BLOCK',
    'unroundedReals(0, BLOCK',
    ...SMALL_REALS,
  ],
  [
    'a redraw of the fifth byte of a real',
    RESERVE,
    '(lastByte << 24) | (bits.uint32() & 0xffffff)',
    'bits.uint32() | 0',
    ...ON_REALS_AHEAD,
  ],
  [
    'no allowance for the unread digits of a real drawn ahead',
    RESERVE,
    'store.room, store.spread',
    'store.room, 0',
    ...ON_REALS_AHEAD,
  ],
  ['the noise of a real left in the reserve', RESERVE, 'noise[at] = 0', '', ...WIPED],
  ['reals drawn ahead left in scratch', RESERVE, 'workspace.reserve(0, RESERVE_DRAWS)', '', ...WIPED],

  // Long plain arrays, and new results in one pass.
  ['no noise on a plain array of integers', LISTS, '  addDraws(draws, list, start)', '', ...inListTest('every chunk')],
  [
    'one draw for two integers of a plain array',
    LISTS,
    '+= draws[cell + 1]',
    '+= draws[cell]',
    ...inListTest('every chunk'),
  ],
  [
    'no noise on the last integers of a plain array',
    LISTS,
    'list[start + cell] += draws[cell]',
    ';',
    ...inListTest('every chunk'),
  ],
  [
    'a far draw lost from a plain array',
    LISTS,
    'plusNoise(list[start + cell], k)',
    'list[start + cell]',
    ...inListTest('too large'),
  ],
  ['no noise on a plain array of reals', LISTS, '  copyOut(cells, list, start)', '', ...inListTest('every chunk')],
  [
    'no noise on a new result of floats',
    SAMPLER,
    'if (areValid) this.#noiseChunk(workspace, rung, cells, to)',
    'to.set(cells)',
    VERIFY,
    'a new Float64Array',
  ],
  [
    'a new result of floats that is not charged',
    RELEASE,
    ' && this.#budget === undefined',
    '',
    ...inReserveTest('wasm.*budget'),
  ],
]
