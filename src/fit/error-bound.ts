// Bounds on the error of a linear estimate: S = Σ cᵢKᵢ, with independent discrete Laplace noise Kᵢ of scale λᵢ.
//
// An exponential variable is its whole part, which is geometric, plus an independent fraction. So continuous Laplace
// noise is Kᵢ plus an independent term of mean 0, and by Jensen's inequality no convex function has a larger mean on
// S than on the continuous sum. With aᵢ = |cᵢ|λᵢ, A = Σaᵢ² and b = max aᵢ, that gives
//
//     E S⁴ ≤ 12A² + 12Σaᵢ⁴ ≤ 12A(A + b²),
//     ln E e^(sS) ≤ −Σ ln(1 − s²aᵢ²) ≤ −(A/b²)·ln(1 − s²b²)   for s < 1/b, since −ln(1 − x) is convex.

/** What is known of the error of one estimate. */
export interface LinearError {
  readonly variance: number
  /** At least A. */
  readonly squaredScales: number
  /** At least b. */
  readonly largestScale: number
  /** One of the terms, exactly, if any is known. It helps where it is most of the error. */
  readonly main?: { readonly coefficient: number; readonly scale: number } | undefined
}

/** Covers the rounding in the variances and in the functions of `Math`, which is millions of times smaller. */
const ROUNDING_ALLOWANCE = 1 + 2 ** -20

/** In all of `estimates` such estimates, the error is at most this in size, with probability at least 1 − beta. */
export function linearErrorBound(error: LinearError, beta: number, estimates: number): number {
  // The union bound gives each beta/estimates. That quotient could underflow, and its logarithm cannot.
  const logOdds = Math.log(estimates) - Math.log(beta)
  const { variance, squaredScales } = error
  const largest = Math.min(error.largestScale, Math.sqrt(squaredScales))
  const bounds = [
    // Markov's inequality on S² and on S⁴. The first is the least where the noise is nearly always 0.
    Math.sqrt(variance) * Math.exp(logOdds / 2),
    (12 * squaredScales * (squaredScales + largest ** 2)) ** 0.25 * Math.exp(logOdds / 4),
    chernoffBound(squaredScales, largest, logOdds),
    mainTermBound(error, logOdds),
  ]
  return Math.min(...bounds.filter((bound) => bound >= 0)) * ROUNDING_ALLOWANCE
}

/** P(|S| > t) ≤ 2·e^(−st)·E e^(sS). Every s = tilt/b gives a true bound, so the search affects only how tight it is. */
function chernoffBound(squaredScales: number, largest: number, logOdds: number): number {
  const terms = squaredScales / largest ** 2
  const boundAt = (tilt: number): number => ((logOdds + Math.LN2 - terms * Math.log1p(-tilt * tilt)) * largest) / tilt
  let [low, high] = [0, 0.999]
  while (high - low > high / 64) {
    const third = (high - low) / 3
    if (boundAt(low + third) < boundAt(high - third)) high -= third
    else low += third
  }
  return boundAt(high)
}

/**
 * With q = e^(−1/λ), P(K > x) ≤ e^(−x/λ)/(1 + q) for every real x. So with S = cK + R and a = |c|λ,
 * P(|S| > t) ≤ 2·e^(−t/a)·E e^(R/a)/(1 + q), and E e^(R/a) ≤ 1/(1 − r) where r = (A − a²)/a² is below 1.
 */
function mainTermBound({ squaredScales, main }: LinearError, logOdds: number): number {
  if (main === undefined) return Number.POSITIVE_INFINITY
  const a = Math.abs(main.coefficient) * main.scale
  const rest = Math.max(squaredScales / a ** 2 - 1, 0)
  if (!(rest < 0.99)) return Number.POSITIVE_INFINITY
  return a * (logOdds + Math.LN2 - Math.log1p(Math.exp(-1 / main.scale)) - Math.log1p(-rest))
}
