/**
 * Adds up the terms and, apart, what each addition rounded off. For n terms the error is at most
 * 2⁻⁵³·|sum| + (n·2⁻⁵³)²·Σ|term|, to first order (Ogita, Rump and Oishi's Sum2).
 */
export function compensatedSum(terms: Float64Array): number {
  let sum = 0
  let lost = 0
  for (let index = 0; index < terms.length; index++) {
    const term = terms[index]
    const next = sum + term
    lost += Math.abs(sum) >= Math.abs(term) ? sum - next + term : term - next + sum
    sum = next
  }
  return sum + lost
}
