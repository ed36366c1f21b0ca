export { addToFloat64, addToInt32, addToInt64 } from './addition'
export { doubleRungIntegers, doubleRungReals } from './double-rung'
export {
  BITS, BLOCK, CHUNK, EDGES, EXPONENTIALS, LOGS, NOISE, PADDING, SHORT_BITS, SHORT_NOISE, SHORT_UNDECIDED, STAGED, TABLE,
  UNDECIDED, VALUES, wipe,
} from './layout'
export { doubleLogarithms, singleLogarithms } from './logarithm'
export { edgeRung, extendUndecided, returnUndecided, tableRung } from './short-rung'
export { singleRung } from './single-rung'
export { areValid } from './validation'
