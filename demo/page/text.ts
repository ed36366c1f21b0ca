// From the bytes of a file to text.

const [LF, CR] = [10, 13]
const utf8 = new TextDecoder()
const western = new TextDecoder('windows-1252')

/** Each line is UTF-8 or else Windows-1252. A guess for the whole file would let one row respell every other key. */
function decodeByLine(bytes: Uint8Array): string {
  const parts: string[] = []
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    // ASCII is the same in both, so a part runs on to the end of the next line that holds anything else.
    while (end < bytes.length && bytes[end] < 128) end++
    while (end < bytes.length && bytes[end] !== LF && bytes[end] !== CR) end++
    const part = bytes.subarray(start, end)
    const text = utf8.decode(part)
    // Valid text may hold the replacement character, as the bytes EF BF BD.
    const isMangled = text.includes('\ufffd') && !part.some((_, at) => part[at] === 0xef && part[at + 1] === 0xbf)
    // Without `stream`, Node 20 takes Windows-1252 for Latin-1.
    parts.push(isMangled ? western.decode(part, { stream: true }) : text)
  }
  return parts.join('')
}

/** Gives text whose lines end in LF. UTF-16 is known by its byte order mark. */
export function decode(bytes: Uint8Array): string {
  const wide = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()]
  const text = new TextDecoder(wide).decode(bytes)
  if (text.includes('\0')) {
    throw new Error('It holds zero bytes, so it is not plain text. In a spreadsheet, save it as "CSV UTF-8".')
  }
  return (wide || !text.includes('\ufffd') ? text : decodeByLine(bytes)).replace(/\r\n?/g, '\n')
}
