// Least squares by plain linear algebra, for the quick fits to be held against.

function inverse(matrix) {
  const size = matrix.length
  const rows = matrix.map((row, at) => [...row, ...row.map((_, column) => Number(column === at))])
  for (let pivot = 0; pivot < size; pivot++) {
    rows[pivot] = rows[pivot].map((value, _, row) => value / row[pivot])
    for (let other = 0; other < size; other++) {
      const factor = rows[other][pivot]
      if (other !== pivot) rows[other] = rows[other].map((value, at) => value - factor * rows[pivot][at])
    }
  }
  return rows.map((row) => row.slice(size))
}

export const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0)

/**
 * Each measurement is a row of `design` times the unknowns, plus noise of its variance. Gives a function from a query,
 * which is such a row too, to the coefficient of each measurement in its estimate. `ridge` settles unknowns that no
 * measurement tells apart.
 */
export function coefficientsBy(design, variances, ridge = 0) {
  const normal = design[0].map((_, i) =>
    design[0].map((_, j) =>
      design.reduce((sum, row, at) => sum + (row[i] * row[j]) / variances[at], i === j ? ridge : 0),
    ),
  )
  const covariance = inverse(normal)
  return (query) => {
    const solved = covariance.map((row) => dot(row, query))
    return design.map((row, at) => dot(row, solved) / variances[at])
  }
}
