// Times as people write them: the spellings that have one meaning, and any that the caller names.
//
// General parsers roll 30 February over into March, or a thirteenth month into the next year, and so turn a wrong format
// into a plausible table. Here each spelling is a pattern with named groups, and one function checks the parts.
import { conflict } from '../../base/options.js'
import { DAY, dayOf, HOUR } from '../../columns/time/calendar.js'
import { Form, type Time } from '../../columns/time/time.js'

const MONTHS = 'january february march april may june july august september october november december'.split(' ')
const LONGEST = 100

const YEAR = '(?<year>\\d{4})'
const MONTH = '(?<month>\\d\\d?)'
const MONTH_NAME = '(?<name>[a-z]{3,9})\\.?'
const DAY_OF_MONTH = '(?<day>\\d\\d?)(?:st|nd|rd|th)?'
const WEEKDAY = '(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\\.?'
const HALF = '(?<half>[ap])\\.?m\\.?'
const FRACTION = '(?<fraction>\\d+)'
const OFFSET = '(?<offset>(?:UTC|GMT)?[+-]\\d\\d?(?::?\\d\\d)?|Z|UTC|GMT)'
/** An hour alone is a time only on a 12-hour clock. */
const CLOCK = `(?<hour>\\d\\d?)(?=:|\\s?[ap])(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,]${FRACTION})?)?)?(?:\\s?${HALF})?`
const AND_CLOCK = `(?:(?:T|:|,?\\s+(?:at )?)${CLOCK}(?:\\s?${OFFSET}(?: \\(.*\\))?)?)?`

const ONE_MEANING = [
  `${YEAR}(?<mark>[-/.])${MONTH}\\k<mark>${DAY_OF_MONTH}${AND_CLOCK}`,
  `${DAY_OF_MONTH}\\. ?${MONTH}\\. ?${YEAR}${AND_CLOCK}`,
  `${DAY_OF_MONTH}\\.?[-/ ]?${MONTH_NAME},?[-/ ]?${YEAR}${AND_CLOCK}`,
  `${MONTH_NAME}[- ]+${DAY_OF_MONTH},?[- ]${YEAR}${AND_CLOCK}`,
  `${YEAR}[-/ ]${MONTH_NAME}[-/ ]${DAY_OF_MONTH}${AND_CLOCK}`,
  // As C's `ctime` writes it.
  `${MONTH_NAME} +${DAY_OF_MONTH} ${CLOCK}(?: ${OFFSET})? ${YEAR}`,
  // ISO 8601 with no hyphens.
  `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)T(?<hour>\\d\\d)(?<minute>\\d\\d)(?:(?<second>\\d\\d)(?:[.,]${FRACTION})?)?${OFFSET}?`,
  CLOCK,
].map((pattern) => new RegExp(`^(?:${WEEKDAY},? )?${pattern}$`, 'i'))

/** Reads a spelling that has one meaning. */
export function readSpelled(text: string, time: Time): Form {
  for (const pattern of ONE_MEANING) {
    const form = readFormatted(text, pattern, time)
    if (form !== undefined) return form
  }
  return Form.BadText
}

/** Undefined if the text does not have the pattern's shape. */
export function readFormatted(text: string, pattern: RegExp, time: Time): Form | undefined {
  const parts = text.length <= LONGEST ? pattern.exec(text)?.groups : undefined
  if (parts === undefined) return undefined
  const { hour, offset, fraction = '' } = parts
  const day = dayIn(parts)
  time.second = (day ?? 0) * DAY + (hour === undefined ? 0 : secondIn(parts)) - offsetIn(offset)
  time.nanosecond = Number(fraction.slice(0, 9).padEnd(9, '0'))
  if (Number.isNaN(time.second)) return Form.BadText
  if (day === undefined) return Form.TimeOfDay
  return hour === undefined ? Form.Date : offset === undefined ? Form.NoZone : Form.Instant
}

type Parts = Readonly<Record<string, string | undefined>>

/** NaN if there is no such day, and undefined if the text has no date. */
function dayIn({ year, shortYear, month = '1', name, day = '1', dayOfYear }: Parts): number | undefined {
  if (year === undefined && shortYear === undefined) return undefined
  // As in POSIX, two digits are a year from 1969 to 2068.
  const fullYear = year === undefined ? 1969 + ((Number(shortYear) + 31) % 100) : Number(year)
  if (dayOfYear !== undefined) {
    const found = dayOf(fullYear, 1, 1) + Number(dayOfYear) - 1
    return Number(dayOfYear) >= 1 && found <= dayOf(fullYear, 12, 31) ? found : Number.NaN
  }
  const lowered = name?.toLowerCase()
  const number = lowered === undefined ? Number(month) : MONTHS.findIndex((full) => full.startsWith(lowered)) + 1
  return dayOf(fullYear, number, Number(day))
}

function secondIn({ hour, minute = '0', second = '0', half }: Parts): number {
  const [hours, minutes, seconds] = [Number(hour), Number(minute), Number(second)]
  if ((half === undefined ? hours > 23 : hours < 1 || hours > 12) || minutes > 59 || seconds > 60) return Number.NaN
  const fullHours = half === undefined ? hours : (hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0)
  // A leap second belongs to the minute that it ends.
  return HOUR * fullHours + 60 * minutes + Math.min(seconds, 59)
}

function offsetIn(offset: string | undefined): number {
  if (offset === undefined) return 0
  const [, sign = '+', hours = '0', minutes = '0'] = /([+-])(\d\d?)(?::?(\d\d))?$/.exec(offset) ?? []
  if (Number(hours) > 23 || Number(minutes) > 59) return Number.NaN
  return (sign === '-' ? -1 : 1) * (HOUR * Number(hours) + 60 * Number(minutes))
}

/** The directives that are digits, with their group and their width. */
const NUMERIC: Readonly<Record<string, readonly [group: string, width: number]>> = {
  Y: ['year', 4],
  y: ['shortYear', 2],
  m: ['month', 2],
  d: ['day', 2],
  e: ['day', 2],
  j: ['dayOfYear', 3],
  H: ['hour', 2],
  I: ['hour', 2],
  M: ['minute', 2],
  S: ['second', 2],
}
const OTHERS: Readonly<Record<string, string>> = {
  b: MONTH_NAME,
  B: MONTH_NAME,
  a: WEEKDAY,
  A: WEEKDAY,
  p: HALF,
  f: FRACTION,
  z: OFFSET,
  Z: OFFSET,
  '%': '%',
}
const SHORTHANDS: Readonly<Record<string, string>> = {
  F: '%Y-%m-%d',
  D: '%m/%d/%y',
  T: '%H:%M:%S',
  R: '%H:%M',
  h: '%b',
}

/** The pattern for a format in the notation of `strftime`. `option` is what errors call it. */
export function compileTimeFormat(option: string, format: string): RegExp {
  const refuse = (fault: string): Error =>
    conflict(`${option} ${fault}, as in '%m/%d/%Y %I:%M %p', but it is "${format}".`)
  const whole = format.trim().replace(/%(.)/gs, (directive, letter) => SHORTHANDS[letter] ?? directive)
  const tokens = whole.match(/%[-_]?.|\s+|./gs) ?? []
  const letters = tokens.map((token) => (token[0] === '%' && token.length > 1 ? token.slice(-1) : ''))
  const pieces = tokens.map((token, at) => {
    const letter = letters[at]
    if (letter === '') return token.trim() === '' ? '\\s+' : token.replace(/\W/, '\\$&')
    if (letter in OTHERS) return OTHERS[letter]
    if (!(letter in NUMERIC))
      throw refuse(`cannot take ${token}. It takes %Y %y %m %b %d %j %a %H %I %M %S %f %p and %z`)
    const [group, width] = NUMERIC[letter]
    // A leading zero may be left out, unless other digits adjoin.
    const isFixed = /y/i.test(letter) || letters[at - 1] in NUMERIC || letters[at + 1] in NUMERIC
    return `(?<${group}>\\d{${isFixed ? width : 1},${width}})`
  })
  const count = (some: string): number => letters.filter((letter) => letter !== '' && some.includes(letter)).length
  if (['Yy', 'mbBj', 'dej', 'HI', 'M', 'S', 'f', 'p', 'zZ'].some((some) => count(some) > 1))
    throw refuse('must give each part once')
  if (count('I') !== count('p')) throw refuse('takes %I and %p together, or else %H')
  const hasDate = count('Yy') === 1 && count('de') <= count('mbB')
  const isClock = count('YymbBdejzZ') === 0 && count('HI') === 1
  if (!(hasDate || isClock) || (count('MSfzZ') > 0 && count('HI') === 0))
    throw refuse('needs a date, a time of day or both')
  return new RegExp(`^${pieces.join('')}$`, 'i')
}
