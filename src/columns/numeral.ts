/** A decimal numeral. `Number` alone would also read the empty string, spaces and hexadecimal. */
export const NUMERAL: RegExp = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i
