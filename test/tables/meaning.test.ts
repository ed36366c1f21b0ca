import { defineMeaningCases } from './meaning-cases.js'

defineMeaningCases(undefined, 200)
