import { insecureSeededEntropy } from 'laplace-dp/testing'

/** Some people, as columns. Sex is coded as in the American Community Survey: 1 is male and 2 is female. */
type People = { AGEP: ArrayLike<number>; SEX: ArrayLike<number> }

/** A made-up village. Its generator is seeded, which is fine for inventing people and never for noise. */
export function syntheticPeople(count: number): People {
  const bytes = new Uint8Array(3 * count)
  insecureSeededEntropy('village')(bytes)
  return {
    AGEP: Array.from({ length: count }, (_, person) =>
      Math.floor((bytes[3 * person] * (60 + bytes[3 * person + 1] / 6)) / 256),
    ),
    SEX: Array.from({ length: count }, (_, person) => 1 + (bytes[3 * person + 2] & 1)),
  }
}
