import { openDuckdb } from '../sql/duckdb-engine.js'
import { inDatabase } from './engines.js'
import { defineMatrix, SAMPLE } from './matrix.js'

defineMatrix(inDatabase(await openDuckdb()), SAMPLE)
