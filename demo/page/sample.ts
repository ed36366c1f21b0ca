// A synthetic travel survey, with one row for each commuter. It describes nobody.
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
export const SAMPLE_KEYS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries(QUESTIONS).map(([name, weights]) => [name, Object.keys(weights)]),
)

/** Multiples of an irrational number spread evenly, so the sample is the same at every visit. */
const fraction = (row: number, column: number): number => (row * Math.sqrt([2, 3, 5, 7][column])) % 1

function answerAt(part: number, weights: Readonly<Record<string, number>>): string {
  let left = part * Object.values(weights).reduce((sum, weight) => sum + weight)
  for (const [answer, weight] of Object.entries(weights)) {
    left -= weight
    if (left < 0) return answer
  }
  return ''
}

export function sampleFile(): File {
  const rows = Array.from({ length: COMMUTERS }, (_, row) => {
    const answers = Object.values(QUESTIONS).map((weights, column) => answerAt(fraction(row, column), weights))
    const usualMinutes = { Train: 45, Ferry: 50, Bus: 35, Car: 28, Walking: 14 }[answers[0]] ?? 20
    const minutes = Math.round(usualMinutes * (0.5 + 1.3 * fraction(row, 3) ** 2))
    // Some households are larger than others, so that the cap matters.
    return [...answers, minutes, Math.floor(row ** 0.9)]
  })
  const lines = [[...Object.keys(QUESTIONS), 'minutes', 'household'], ...rows]
  return new File([`${lines.join('\n')}\n`], 'made-up-survey.csv', { type: 'text/csv' })
}
