// Times with the keys that they must have, and a slow reference that asks Intl about each one.
import fc from 'fast-check'

/** Zone, time, and then its day, hour and weekday, worked out by hand from the time zone database. */
// biome-ignore format: one case a line
export const KNOWN_TIMES = [
  ['UTC', '1969-12-31T23:59:59.999Z', '1969-12-31', 23, 3],
  ['UTC', '2024-02-29T00:00:00.000Z', '2024-02-29', 0, 4],
  ['Europe/Berlin', '2026-03-29T00:59:59.999Z', '2026-03-29', 1, 7],
  ['Europe/Berlin', '2026-03-29T01:00:00.000Z', '2026-03-29', 3, 7],
  ['Europe/Berlin', '2026-10-25T00:59:59.000Z', '2026-10-25', 2, 7],
  ['Europe/Berlin', '2026-10-25T01:00:00.000Z', '2026-10-25', 2, 7],
  ['Europe/Berlin', '2026-11-30T23:00:00.000Z', '2026-12-01', 0, 2],
  ['Europe/Berlin', '1945-06-01T21:00:00.000Z', '1945-06-02', 0, 6],
  ['Europe/Berlin', '1800-01-01T23:06:32.000Z', '1800-01-02', 0, 4],
  ['Europe/Berlin', '9000-07-01T22:00:00.000Z', '9000-07-02', 0, 3],
  ['Asia/Kathmandu', '2026-12-01T18:14:59.000Z', '2026-12-01', 23, 2],
  ['Asia/Kathmandu', '2026-12-01T18:15:00.000Z', '2026-12-02', 0, 3],
  // Midnight was skipped, and then an hour before it came twice.
  ['America/Sao_Paulo', '2017-10-15T02:59:59.000Z', '2017-10-14', 23, 6],
  ['America/Sao_Paulo', '2017-10-15T03:00:00.000Z', '2017-10-15', 1, 7],
  ['America/Sao_Paulo', '2018-02-18T02:00:00.000Z', '2018-02-17', 23, 6],
  // The clocks went back at 00:01, into the day before.
  ['America/St_Johns', '2006-10-29T02:30:30.000Z', '2006-10-29', 0, 7],
  ['America/St_Johns', '2006-10-29T02:31:00.000Z', '2006-10-28', 23, 6],
  // A whole day was skipped.
  ['Pacific/Apia', '2011-12-30T10:00:00.000Z', '2011-12-31', 0, 6],
  // Summer time lasted one week.
  ['America/Boa_Vista', '2000-10-10T03:00:00.000Z', '2000-10-10', 0, 2],
]

/** Text, and the same time as a Date writes it. */
export const SPELLINGS = [
  ['2026-12-01T23:30', '2026-12-01T23:30:00Z'],
  ['2026-12-01 23:30:15', '2026-12-01T23:30:15Z'],
  ['2026-12-01t23:59:59.999999999z', '2026-12-01T23:59:59Z'],
  ['2026-12-01 23:30:00,5 UTC', '2026-12-01T23:30:00Z'],
  ['2016-12-31T23:59:60Z', '2016-12-31T23:59:59Z'],
  ['2026-12-01T05:29:59+05:30', '2026-11-30T23:59:59Z'],
  ['2026-12-01T20:30-0330', '2026-12-02T00:00:00Z'],
  ['2026-12-01 00:00:00.25+01', '2026-11-30T23:00:00Z'],
  ['2026-12-01 16:00:00 -0800', '2026-12-02T00:00:00Z'],
  ['1435654192085', '2015-06-30T08:49:52Z'],
  ['1435654192', '1970-01-17T14:47:34Z'],
  ['-0.5', '1969-12-31T23:59:59Z'],
]

// biome-ignore format: short items
export const NO_TIMES = ['12/01/2026', '2026-02-30', '2100-02-29T00:00', '2026-13-01', '2026-00-10', '2026-12-01T24:00', '2026-12-01T10:00 CET', '2026-12-01Z', ' 2026-12-01', '2026-12-01\n', 'NA']

export const ZONES = ['Europe/Berlin', 'Australia/Lord_Howe', 'Africa/Casablanca', 'Africa/Monrovia', 'America/Sitka']

export function randomTimes(count) {
  const between = (from, to) => fc.integer({ min: Date.parse(from), max: Date.parse(to) })
  const time = fc.oneof(between('1830', '2110'), between('2000', '2030'), between('1000', '9999'))
  return fc.sample(time, { seed: 15, numRuns: count, unbiased: true })
}

export function referenceIn(timeZone) {
  const fields = { year: 'numeric', month: '2-digit', day: '2-digit', hour: '2-digit', weekday: 'short' }
  const format = new Intl.DateTimeFormat('en-US', { timeZone, hourCycle: 'h23', ...fields })
  return (time) => {
    const { year, month, day, hour, weekday } = Object.fromEntries(
      format.formatToParts(time).map(({ type, value }) => [type, value]),
    )
    return {
      day: `${year}-${month}-${day}`,
      month: `${year}-${month}`,
      hour: Number(hour),
      weekday: 1 + 'MonTueWedThuFriSatSun'.indexOf(weekday) / 3,
    }
  }
}
