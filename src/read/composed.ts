/** Normalising a run of combining marks takes time quadratic in its length. No language needs over 30 (UAX #15). */
const LONG_RUN_OF_MARKS = /(?<!\p{M})\p{M}{257}/u

/** Text in NFC, for comparing with a name or an option. Text that would be slow to normalise is left as it is. */
export function composed(text: string): string {
  const mayChange = /[\u0300-\uffff]/.test(text) && !(text.length > 256 && LONG_RUN_OF_MARKS.test(text))
  return mayChange ? text.normalize('NFC') : text
}
