export { addToFloat64, addToInt32, addToInt64 } from './addition'
export { doubleRungIntegers, doubleRungReals } from './double-rung'
export { fixedRung } from './fixed-rung'
export {
  BITS, CHUNK, EDGES, LOGS, NOISE, PADDING, QUOTIENTS, SHORT_BITS, SHORT_NOISE, SHORT_UNDECIDED, STAGED, TABLE,
  TABLE_ENTRIES, UNDECIDED, VALUES, wipe,
} from './layout'
export { edgeRung, extendUndecided, lookUpUndecided, returnUndecided, tableRung } from './short-rung'
export { realsAhead, unroundedIntegers } from './unrounded-noise'
export { areValid } from './validation'
