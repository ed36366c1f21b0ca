import { KERNEL_BASE64 } from '../kernel.generated.js'

/** Compiles the embedded kernel. It throws wherever WebAssembly or its SIMD is absent or forbidden. */
export function compileKernel(): WebAssembly.Module {
  const text = atob(KERNEL_BASE64)
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(at)
  return new WebAssembly.Module(bytes)
}
