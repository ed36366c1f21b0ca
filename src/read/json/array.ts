// A JSON array of objects, cut into its items so that no more than one need be parsed at a time.
import { invalidFile, MAX_ROW_IN_WORDS, MAX_ROW_LENGTH, pastLimit } from '../errors.js'
import type { ByteChunks } from '../input.js'
import type { Settings } from '../options.js'
import { textChunks } from '../text.js'
import type { RecordTexts } from './records.js'

/** What may come next between items, after each thing that may be there. */
const FOLLOWERS: Readonly<Record<string, string>> = { '': '[', '[': '{]', '}': ',]', ',': '{', ']': '' }
const QUOTE = 0x22
const BACKSLASH = 0x5c
const OPENING_BRACE = 0x7b
const CLOSING_BRACE = 0x7d

export async function* itemsOf(utf8: ByteChunks, file: string, settings: Settings): AsyncGenerator<RecordTexts> {
  const cutter = new ItemCutter(file)
  for await (const text of textChunks(utf8, file, settings)) yield cutter.take(text)
  cutter.finish()
}

/** It only finds where each object ends. Whether that is valid is for the parser to say. */
class ItemCutter {
  #count = 0
  /** The last bracket, brace or comma outside the items. */
  #last = ''
  /** The start of the item that is open, and how far into it the text so far has gone. */
  #open = ''
  #depth = 0
  #isInString = false
  #isEscaped = false

  constructor(private readonly file: string) {}

  /** The items that end in this piece of the text. */
  take(text: string): RecordTexts {
    const texts: string[] = []
    for (let at = 0; at < text.length; ) {
      const character = text[at]
      if (this.#depth === 0 && character !== '{' && this.#isBetweenItems(character)) {
        at++
        continue
      }
      if (this.#depth === 0 && !FOLLOWERS[this.#last].includes(character)) throw this.#notAnArray()
      const end = this.#itemEnd(text, at)
      this.#open += text.slice(at, end)
      at = end
      if (this.#open.length > MAX_ROW_LENGTH) {
        throw pastLimit(`Item ${this.#count + 1} of ${this.file} is longer than the limit of ${MAX_ROW_IN_WORDS}.`)
      }
      if (this.#depth > 0) break
      texts.push(this.#open)
      this.#open = ''
      this.#last = '}'
      this.#count++
    }
    return { texts, first: this.#count - texts.length + 1 }
  }

  finish(): void {
    if (this.#last !== ']')
      throw invalidFile(`${this.file} is a JSON array that is cut short, in item ${this.#count + 1}.`)
  }

  #isBetweenItems(character: string): boolean {
    if (' \t\r\n'.includes(character)) return true
    if (!FOLLOWERS[this.#last].includes(character)) return false
    this.#last = character
    return true
  }

  /** Where the object that is open, or starts here, ends, or else the end of the text. */
  #itemEnd(text: string, start: number): number {
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (this.#isEscaped) this.#isEscaped = false
      else if (code === QUOTE) this.#isInString = !this.#isInString
      else if (this.#isInString) this.#isEscaped = code === BACKSLASH
      else if (code === OPENING_BRACE) this.#depth++
      else if (code === CLOSING_BRACE && --this.#depth === 0) return at + 1
    }
    return text.length
  }

  #notAnArray(): Error {
    return invalidFile(`${this.file} is not one JSON array of objects, from item ${this.#count + 1} on.`)
  }
}
