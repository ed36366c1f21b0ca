// x − round(x) is zero for a whole number, x − x for a finite one, and both are NaN otherwise.

/** Whether every value is finite, and whole if it must be. */
export function areValid(values: i32, count: i32, isSingle: bool, mustBeWhole: bool): bool {
  let faults = i32x4.splat(0)
  const end = values + count * (isSingle ? 4 : 8)
  for (let at = values; at < end; at += 32) {
    const a = v128.load(at)
    const b = v128.load(at, 16)
    faults = v128.or(faults, v128.or(inline.always(fault(a, isSingle, mustBeWhole)), inline.always(fault(b, isSingle, mustBeWhole))))
  }
  return !v128.any_true(faults)
}

function fault(x: v128, isSingle: bool, mustBeWhole: bool): v128 {
  if (isSingle) return f32x4.sub(x, mustBeWhole ? f32x4.nearest(x) : x)
  return f64x2.sub(x, mustBeWhole ? f64x2.nearest(x) : x)
}
