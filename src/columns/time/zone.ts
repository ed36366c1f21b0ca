// A time zone's offsets from UTC. They are asked of `Intl` beforehand, and serve in memory and in SQL alike.
import { DAY, DAYS_IN_CYCLE } from './calendar.js'

/** The start of 1840. No zone changes its offset before it. */
const FIRST_CHANGE = -47_482 * DAY
/** The start of 2100. From then on every zone follows yearly rules, which repeat with the calendar. */
export const CYCLE_START: number = 47_482 * DAY
export const CYCLE: number = DAYS_IN_CYCLE * DAY
/** Two changes are never this close: the closest in the time zone database are nearly four days apart. */
const STEP = 3 * DAY
/** Under yearly rules they are months apart. */
const YEARLY_STEP = 30 * DAY
/** The seconds in each stretch of time that has a place in the index. */
const STRETCH = 2 ** 20

/** The offsets of a zone, in seconds, over a span of time. Outside it they are those of its nearer end. */
export class ZoneOffsets {
  /** The seconds at which the offset changes, in order. */
  readonly changes: number[] = []
  /** The offset before the first change, and after each. */
  readonly offsets: number[] = [0]
  /** Whether times after the first cycle from `CYCLE_START` are to be moved back into it. */
  readonly repeats: boolean
  /** How many changes come before each stretch, from the first change on. */
  readonly #index: Int32Array

  constructor(zone: string, from: number, to: number) {
    this.repeats = !isUtc(zone) && to > CYCLE_START + CYCLE
    const start = Math.max(FIRST_CHANGE, this.repeats ? Math.min(from, CYCLE_START) : from)
    if (!isUtc(zone)) this.#findChanges(offsetFormat(zone), start, Math.min(to, CYCLE_START + CYCLE))
    const { changes } = this
    const stretches = changes.length > 0 ? Math.floor((changes[changes.length - 1] - changes[0]) / STRETCH) + 1 : 0
    let passed = 0
    this.#index = new Int32Array(stretches).map((_, stretch) => {
      while (changes[passed] < changes[0] + stretch * STRETCH) passed++
      return passed
    })
  }

  at(second: number): number {
    const { changes, offsets } = this
    const time = this.repeats && second >= CYCLE_START + CYCLE ? CYCLE_START + ((second - CYCLE_START) % CYCLE) : second
    if (changes.length === 0 || time < changes[0]) return offsets[0]
    if (time >= changes[changes.length - 1]) return offsets[changes.length]
    let passed = this.#index[((time - changes[0]) / STRETCH) | 0]
    while (changes[passed] <= time) passed++
    return offsets[passed]
  }

  #findChanges(format: Intl.DateTimeFormat, start: number, end: number): void {
    const offsetAt = (second: number): number => offsetIn(format.format(second * 1000))
    let offset = offsetAt(start)
    this.offsets[0] = offset
    for (let before = start; before < end; ) {
      let after = before + (before < CYCLE_START ? STEP : YEARLY_STEP)
      if (offsetAt(after) !== offset) {
        while (after - before > 1) {
          const middle = Math.floor((before + after) / 2)
          if (offsetAt(middle) === offset) before = middle
          else after = middle
        }
        offset = offsetAt(after)
        this.changes.push(after)
        this.offsets.push(offset)
      }
      before = after
    }
  }
}

/** The first second at which a zone's clock shows `local` or later. It may skip that time, or show it twice. */
export function instantOf(offsets: ZoneOffsets, local: number): number {
  const [before, after] = [offsets.at(local - DAY), offsets.at(local + DAY)]
  if (offsets.at(local - before) === before) return local - before
  if (offsets.at(local - after) === after) return local - after
  return offsets.changes.find((change) => change > local - after) ?? local - before
}

const wholeHistories = new Map<string, ZoneOffsets>()

/** The offsets that matter to some days of a zone's calendar, or to all time. */
export function offsetsOf(zone: string, days: { readonly from: number; readonly to: number } | undefined): ZoneOffsets {
  // No offset is as much as a day.
  if (days) return new ZoneOffsets(zone, (days.from - 1) * DAY, (days.to + 1) * DAY)
  const offsets = wholeHistories.get(zone) ?? new ZoneOffsets(zone, FIRST_CHANGE, Number.POSITIVE_INFINITY)
  wholeHistories.set(zone, offsets)
  return offsets
}

/** V8 also takes Java's three-letter ids, in which BST is Dhaka and AST is Anchorage. These are IANA's own. */
const SHORT_NAMES = /^(CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)$/i

/** Whether a name that `isZone` is in the IANA time zone database. */
export function isIanaName(zone: string): boolean {
  return zone.length === 3 ? SHORT_NAMES.test(zone) : /^(?!SystemV\/)[a-z]/i.test(zone)
}

/** Whether a zone is UTC, under any of its names. */
export function isUtc(zone: string): boolean {
  return /^(Etc\/)?(UTC|UCT|Universal|Zulu|Greenwich|GMT([+-]?0)?)$/i.test(zone)
}

/** Whether this runtime knows a zone. */
export function isZone(zone: string): boolean {
  try {
    return zone === 'UTC' || Boolean(offsetFormat(zone))
  } catch {
    return false
  }
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat('en-US', { timeZone, weekday: 'narrow', timeZoneName: 'longOffset' })
}

/** Reads GMT, GMT+05:30 or GMT-00:44:30. */
function offsetIn(text: string): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+\u2212-])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? []
  const size = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds)
  return sign === '+' ? size : 0 - size
}
