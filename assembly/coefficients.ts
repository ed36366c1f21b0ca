// From scripts/coefficients.ts: ln((1 + t)/(1 − t)) ≈ LINEAR_1 · t.

// For |t| ≤ 0.0004900, wrong by under 1.98e-11 in exact arithmetic.
export const LINEAR_1: f64 = 2.00000012005
