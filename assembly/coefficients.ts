// From scripts/coefficients.ts: ln((1 + t)/(1 − t)) ≈ Σ coefficient_k · t^k.

// For |t| ≤ 0.1717, wrong by under 4.12e-8 in exact arithmetic.
export const SINGLE_1: f64 = 2.0000009536743164
export const SINGLE_3: f64 = 0.666440486907959
export const SINGLE_5: f64 = 0.4151901304721832

// For |t| ≤ 0.001954, wrong by under 7.19e-16 in exact arithmetic.
export const NEAR_1: f64 = 1.9999999999981777
export const NEAR_3: f64 = 0.666668575726489
