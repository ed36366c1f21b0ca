/** The value of some JSON, or undefined if it is not valid. The parser's message quotes the text, which may be private. */
export function parseJson(text: string): ReturnType<typeof JSON.parse> {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
