// The one workspace of each back end, started on first use and lent to one call at a time.
import type { TypedArray } from '../../base/arrays.js'
import { entropyFailure } from '../../base/entropy.js'
import { LaplaceError, messageOf } from '../../base/errors.js'
import { type Instance, isLittleEndian } from './instance.js'
import { jsInstance } from './js-kernel.js'
import { instantiate } from './loader.js'
import { selfTest } from './self-test.js'
import { Workspace } from './workspace.js'

/** The instance that runs in each `allocate` array's buffer. */
export const ownInstances: WeakMap<ArrayBufferLike, Instance> = /* @__PURE__ */ new WeakMap()

let js: Workspace | undefined
/** A failure is kept too: under a content security policy, every attempt to compile sends a report. */
let wasm: Workspace | { failure: unknown } | undefined

export function jsWorkspace(): Workspace {
  js ??= new Workspace(jsInstance())
  return js
}

function startKernel(): Workspace | { failure: unknown } {
  try {
    if (typeof WebAssembly === 'undefined') throw new Error('this platform has no WebAssembly')
    if (!isLittleEndian()) throw new Error('this processor is big-endian')
    const instance = instantiate(0)
    selfTest(instance)
    return new Workspace(instance)
  } catch (failure) {
    return { failure }
  }
}

/** The kernel's workspace, if the kernel can run here. */
export function wasmWorkspace(): Workspace | undefined {
  wasm ??= startKernel()
  return wasm instanceof Workspace ? wasm : undefined
}

export function requireKernel(): void {
  wasm ??= startKernel()
  if (wasm instanceof Workspace) return
  throw new LaplaceError(
    'BACKEND_UNAVAILABLE',
    "The 'wasm' back end needs WebAssembly with SIMD, and 'wasm-unsafe-eval' in any content security policy. " +
      `It could not start (${messageOf(wasm.failure)}). With backend 'auto' the same noise is drawn in JavaScript.`,
    { cause: wasm.failure },
  )
}

/** Scratch is shared, and an entropy source is the only outside code that runs while it is in use. */
let isScratchInUse = false
/** A stack overflow can skip a call's wipe. The next call redoes it. */
let unwiped: Workspace | undefined

/**
 * Lends `work` the scratch in the memory of `cells` if they are a chunk or more of an `allocate` array, or else the shared
 * scratch, and wipes it afterwards.
 */
export function withWorkspace(
  wantsKernel: boolean,
  cells: TypedArray | undefined,
  work: (workspace: Workspace) => void,
): void {
  if (isScratchInUse) throw entropyFailure('The entropy source must not draw noise itself.')
  const shared = wantsKernel ? wasmWorkspace() : undefined
  // A view that reaches into that scratch would be noised over the tables that its later chunks need.
  const mayUseOwn = shared && cells && cells.length >= shared.chunk && cells.byteOffset >= +shared.kernel.VALUES
  const own = mayUseOwn ? ownInstances.get(cells.buffer) : undefined
  const workspace = own && shared ? new Workspace(own, shared) : (shared ?? jsWorkspace())
  unwiped?.wipe()
  unwiped = workspace
  isScratchInUse = true
  try {
    work(workspace)
  } finally {
    isScratchInUse = false
    workspace.wipe()
    unwiped = undefined
  }
}
