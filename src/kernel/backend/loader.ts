import { instantiateSync } from '@assemblyscript/loader'
import { compileKernel } from './compile.js'
import type { Instance, Kernel } from './instance.js'

let compiled: WebAssembly.Module | undefined

/** Starts the kernel in a new memory of at least `bytes`. */
export function instantiate(bytes: number): Instance {
  compiled ??= compileKernel()
  const pages = Math.ceil(bytes / 65_536)
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages })
  const { instance } = instantiateSync(compiled, { env: { memory } })
  return { kernel: instance.exports as unknown as Kernel, buffer: memory.buffer }
}
