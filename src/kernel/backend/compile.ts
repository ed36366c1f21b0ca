import { KERNEL_BYTES } from '../kernel.generated.js'

/** Compiles the embedded kernel. It throws wherever WebAssembly or its SIMD is absent or forbidden. */
export function compileKernel(): WebAssembly.Module {
  return new WebAssembly.Module(new Uint8Array(JSON.parse(KERNEL_BYTES) as number[]))
}
