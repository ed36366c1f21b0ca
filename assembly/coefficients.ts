// Printed by scripts/coefficients.ts. The doubles stand again in src/kernel/scalar-rung.ts.
// ln((1 + s)/(1 − s)) ≈ Σ coefficient_k · s^k, for |s| ≤ 0.1717.

// In exact arithmetic, wrong by under 4.12e-8.
export const SINGLE_1: f64 = 2.0000009536743164
export const SINGLE_3: f64 = 0.666440486907959
export const SINGLE_5: f64 = 0.4151901304721832

// In exact arithmetic, wrong by under 4.77e-15.
export const DOUBLE_1: f64 = 1.9999999999996492
export const DOUBLE_3: f64 = 0.6666666669990878
export const DOUBLE_5: f64 = 0.3999999101210203
export const DOUBLE_7: f64 = 0.2857246825997912
export const DOUBLE_9: f64 = 0.22163959685947143
export const DOUBLE_11: f64 = 0.1973552791095646
