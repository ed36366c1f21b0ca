// The build for workerd replaces this file, so it holds nothing else.
import { KERNEL_LETTERS } from '../kernel.generated.js'

/** Compiles the embedded kernel. It throws wherever WebAssembly or its SIMD is absent or forbidden. */
export function compileKernel(): WebAssembly.Module {
  // The letters A to P stand for the hexadecimal digits.
  const byteAt = (_: number, at: number): number =>
    16 * (KERNEL_LETTERS.charCodeAt(2 * at) - 65) + KERNEL_LETTERS.charCodeAt(2 * at + 1) - 65
  return new WebAssembly.Module(new Uint8Array(KERNEL_LETTERS.length / 2).map(byteAt))
}
