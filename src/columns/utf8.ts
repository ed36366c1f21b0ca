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
