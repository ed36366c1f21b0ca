/** A control code that no text holds, so each line is one value. */
export const ONE_COLUMN = '\x1f'
export const MOST_HEADER_LINES = 100
export const MOST_FOOTER_LINES = 10

/** What the user said about how the file is written. Each field but the markers has the id of its control. */
export interface Reading {
  readonly separator?: string | undefined
  readonly header?: number | 'none' | undefined
  /** How many lines to leave out at the end, not counting blank ones. */
  readonly footer?: number | undefined
  readonly encoding?: string | undefined
  readonly quotes?: 'double' | 'none' | undefined
  readonly decimal?: 'point' | 'comma' | undefined
  readonly missingMarkers?: readonly string[] | undefined
}

/** Whether a line has more than spaces and separators. */
export const isFilled = (line: string): boolean => /[^\s,;|]/.test(line)
