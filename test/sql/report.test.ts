import { defineMeaningCases } from '../tables/meaning-cases.js'
import { openDuckdb } from './duckdb-engine.js'
import { defineReportCases } from './report-cases.js'

const engine = await openDuckdb()
defineReportCases(engine)
defineMeaningCases(engine, 20)
