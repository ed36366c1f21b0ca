import { memory } from './engines.js'
import { defineMatrix } from './matrix.js'

defineMatrix(memory)
