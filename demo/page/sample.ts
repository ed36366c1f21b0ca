// A synthetic travel survey, with one row for each commuter. It describes nobody.
import type { Table } from './table.js'

const COMMUTERS = 1200

/** How likely each answer is. The lists of answers are public, as on a questionnaire. */
const QUESTIONS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  transport: {
    Car: 24,
    Bus: 18,
    Bicycle: 15,
    Train: 13,
    Walking: 11,
    Tram: 8,
    Scooter: 5,
    Motorbike: 3,
    Taxi: 1.5,
    Ferry: 0.4,
  },
  departure: { '05:00': 2, '06:00': 9, '07:00': 27, '08:00': 33, '09:00': 16, '10:00': 7, '11:00': 4, '12:00': 2 },
  district: { Centre: 30, North: 22, East: 19, South: 16, West: 11, Harbour: 2 },
}

/** The public keys of each column of the sample that has any. */
export const SAMPLE_KEYS: readonly string[][] = Object.values(QUESTIONS).map(Object.keys)

export function sampleTable(): Table {
  // Multiples of an irrational number spread evenly, so the sample is the same at every visit.
  const fraction = (row: number, column: number): number => (row * Math.sqrt([2, 3, 5][column])) % 1
  const answers = Object.values(QUESTIONS).map((weights, column) => {
    const total = Object.values(weights).reduce((sum, weight) => sum + weight)
    return Array.from({ length: COMMUTERS }, (_, row) => {
      let left = fraction(row, column) * total
      for (const [answer, weight] of Object.entries(weights)) {
        left -= weight
        if (left < 0) return answer
      }
      return null
    })
  })
  // Some households are far larger than others, so that the cap matters.
  const households = Array.from({ length: COMMUTERS }, (_, row) => String(Math.floor(row ** 0.9)))
  return {
    names: [...Object.keys(QUESTIONS), 'household'],
    columns: [...answers, households],
    rows: COMMUTERS,
  }
}
