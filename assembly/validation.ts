/** x − round(x) is zero only for a whole number, and x − x only for a finite one. */
function fault<Real>(x: v128, mustBeWhole: bool): v128 {
  return v128.sub<Real>(x, mustBeWhole ? v128.nearest<Real>(x) : x)
}

function hasFault<Real>(values: i32, count: i32, mustBeWhole: bool): bool {
  let faults = i32x4.splat(0)
  for (const end = values + count * <i32>sizeof<Real>(); values < end; values += 64) {
    const first = inline.always(fault<Real>(v128.load(values), mustBeWhole))
    const second = inline.always(fault<Real>(v128.load(values, 16), mustBeWhole))
    const third = inline.always(fault<Real>(v128.load(values, 32), mustBeWhole))
    const fourth = inline.always(fault<Real>(v128.load(values, 48), mustBeWhole))
    faults = v128.or(faults, v128.or(v128.or(first, second), v128.or(third, fourth)))
  }
  return v128.any_true(faults)
}

/** Whether every value, f32 or f64, is finite, and whole if it must be. Inlining gives each case a loop with no branch. */
export function areValid(values: i32, count: i32, isSingle: bool, mustBeWhole: bool): bool {
  if (isSingle && mustBeWhole) return !inline.always(hasFault<f32>(values, count, true))
  if (isSingle) return !inline.always(hasFault<f32>(values, count, false))
  if (mustBeWhole) return !inline.always(hasFault<f64>(values, count, true))
  return !inline.always(hasFault<f64>(values, count, false))
}
