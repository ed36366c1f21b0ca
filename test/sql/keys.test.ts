import { openDuckdb } from './duckdb-engine.js'
import { defineKeyCases } from './key-cases.js'

defineKeyCases(await openDuckdb())
