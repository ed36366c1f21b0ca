import { instantiateSync } from '@assemblyscript/loader'
import { compileKernel } from './compile.js'
import type { Instance, Kernel } from './instance.js'

let compiled: WebAssembly.Module | undefined

/** Covers the scratch of assembly/layout.ts. Pages that are never touched cost nothing. */
const SCRATCH_PAGES = 37

/** Starts the kernel in a new memory, with room for `bytes` of values after its scratch. */
export function instantiate(bytes: number): Instance {
  compiled ??= compileKernel()
  const pages = SCRATCH_PAGES + Math.ceil(bytes / 65_536)
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages })
  const { instance } = instantiateSync(compiled, { env: { memory } })
  // V8 keeps an instance's exports in a hash table, which it would search at every call. The copy is a plain object.
  return { kernel: { ...instance.exports } as unknown as Kernel, buffer: memory.buffer }
}
