/** They are made on first use, since Jest's jsdom has no `TextDecoder` and must still be able to import the library. */
let decoder: InstanceType<typeof TextDecoder> | undefined
let fatalDecoder: typeof decoder

/** The text of UTF-8 bytes, with a byte order mark kept and U+FFFD for each fault. */
export function decodeUtf8(bytes: Uint8Array): string {
  decoder ??= new TextDecoder('utf-8', { ignoreBOM: true })
  return decoder.decode(bytes)
}

/** The same, or undefined if the bytes are not valid. A fault costs microseconds, so this is for long texts. */
export function validUtf8(bytes: Uint8Array): string | undefined {
  fatalDecoder ??= new TextDecoder('utf-8', { ignoreBOM: true, fatal: true })
  try {
    return fatalDecoder.decode(bytes)
  } catch {
    return undefined
  }
}

/** Whether bytes are valid. ASCII is cleared a word at a time, with no string made. */
export function isUtf8(bytes: Uint8Array): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  let seen = 0
  let at = 0
  for (; at + 8 <= bytes.length; at += 8) seen |= view.getInt32(at, true) | view.getInt32(at + 4, true)
  for (; at < bytes.length; at++) seen |= bytes[at]
  return (seen & 0x80808080) === 0 || validUtf8(bytes) !== undefined
}
