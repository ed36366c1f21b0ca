import { openDuckdb } from './duckdb-engine.js'
import { defineReportCases } from './report-cases.js'

defineReportCases(await openDuckdb())
