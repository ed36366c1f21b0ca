export function allocate<Cells>(type: new (length: number) => Cells, length: number): Cells {
  return new type(length)
}
