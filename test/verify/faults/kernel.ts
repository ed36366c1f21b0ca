const AGREEMENT = 'test/kernel/agreement.test.ts'
const HANDOVER = 'test/kernel/rungs/handover.test.ts'
const VERIFY = 'test/verify/short-form.test.ts'

export const FAULTS = [
  ['a wrong f64 coefficient', 'assembly/coefficients.ts', '0.666668', '0.667666', AGREEMENT],
  ['a wrong f32 coefficient', 'assembly/coefficients.ts', '0.666440', '0.666640', VERIFY],
  ['a wrong coefficient in JavaScript', 'src/kernel/rungs/scalar-rung.ts', '0.3999999101', '0.3999999201', AGREEMENT],
  ['a wrong batch coefficient in JavaScript', 'src/kernel/rungs/scalar-rung.ts', '0.666668', '0.667666', VERIFY],
  ['a U below the table of logarithms', 'src/kernel/rungs/margins.ts', 'step * 2 ** -17', 'step * 2 ** -18', AGREEMENT],
  ['a zero f64 margin', 'src/kernel/rungs/margins.ts', 'return step / 2 - (', 'return step / 2 - 0 * (', AGREEMENT],
  ['a zero f32 margin', 'src/kernel/rungs/margins.ts', /drift, room: 0\.5 - .*\)/, 'drift: 0, room: 0.5', AGREEMENT],
  [
    'no allowance for unread digits',
    'src/kernel/rungs/margins.ts',
    'return scale * powerOfTwo(',
    'return 0 * powerOfTwo(',
    AGREEMENT,
  ],
  [
    'an f64 margin under the measured error',
    'src/kernel/rungs/margins.ts',
    'number = 2 ** -46',
    'number = 2 ** -48',
    VERIFY,
  ],
  [
    'an f32 margin under the measured error',
    'src/kernel/rungs/margins.ts',
    /(SINGLE_LOG_ERROR: number =) .*/,
    '$1 2 ** -24',
    VERIFY,
  ],
  [
    'a redraw of undecided cells',
    'src/kernel/rungs/handover.ts',
    'return count >= 32 ? -1 : count > 0 ? ~(-1 >>> count) : 0',
    'return 0',
    AGREEMENT,
  ],
  [
    'fresh bits for only half of a block',
    'src/kernel/rungs/handover.ts',
    'Bytes, 8 * count',
    'Bytes, 4 * count',
    HANDOVER,
  ],
  ['a wipe that is not redone', 'src/kernel/sampler.ts', 'unwiped?.wipe()', '', HANDOVER],
  [
    'a redraw on the last rung',
    'src/kernel/rungs/cell.ts',
    'BigInt(low >>> 0)',
    'BigInt((low >>> 11) * 2048)',
    AGREEMENT,
  ],
]
