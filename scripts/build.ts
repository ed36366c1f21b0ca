// Builds dist/esm and dist/cjs, with the kernel embedded.
import { execFileSync } from 'node:child_process'
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { type BuildOptions, build, type Plugin } from 'esbuild'
import { buildKernel } from './build-kernel.js'

const ENTRIES = ['index', 'testing', 'analysis/index', 'node/index', 'sql/index', 'cli/main']
const LOADER = '@assemblyscript/loader'
const loaderFolder = join('node_modules', LOADER)

/**
 * The loader makes a `TextDecoder` as it is imported, and Jest's jsdom has none. Bundled this way it runs on first use
 * instead, and does without the decoder, which a kernel with no strings never needs.
 */
const lazyLoader: Plugin = {
  name: 'lazy-loader',
  setup(bundler) {
    bundler.onResolve({ filter: /^(@assemblyscript\/loader|loader-body)$/ }, ({ path }) => ({
      path,
      namespace: 'lazy',
    }))
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents:
        path === LOADER
          ? `export const instantiateSync = (module, imports) => require('loader-body').instantiateSync(module, imports)`
          : `const TextDecoder = globalThis.TextDecoder ?? class {};\n${readFileSync(join(loaderFolder, 'index.js'))}`,
    }))
  },
}

const common: BuildOptions = { target: 'es2022', platform: 'neutral', logLevel: 'warning' }

async function buildModules(): Promise<void> {
  const { metafile } = await build({
    ...common,
    entryPoints: ENTRIES.map((entry) => `src/${entry}.ts`).filter((path) => existsSync(path)),
    outbase: 'src',
    outdir: 'dist/esm',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    plugins: [lazyLoader],
    metafile: true,
  })
  // Converting chunk by chunk keeps one copy of each class across the entries, as in the ES modules.
  const outputs = Object.keys(metafile.outputs).filter((path) => !path.startsWith('dist/esm/cli/'))
  await build({
    ...common,
    entryPoints: outputs,
    outbase: 'dist/esm',
    outdir: 'dist/cjs',
    format: 'cjs',
    platform: 'node',
  })
  writeFileSync('dist/cjs/package.json', '{ "type": "commonjs", "sideEffects": false }\n')
}

function buildDeclarations(): void {
  const compiler = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc')
  rmSync('build/types', { recursive: true, force: true })
  execFileSync(process.execPath, [compiler, '-p', 'tsconfig.build.json', '--outDir', 'build/types'], {
    stdio: 'inherit',
  })
  for (const folder of ['dist/esm', 'dist/cjs']) cpSync('build/types', folder, { recursive: true })
}

mkdirSync('build', { recursive: true })
rmSync('dist', { recursive: true, force: true })
await buildKernel()
await buildModules()
buildDeclarations()
// The loader is part of AssemblyScript and under its licence, which its own package leaves out.
copyFileSync('node_modules/assemblyscript/LICENSE', 'dist/LICENSE.assemblyscript-loader')
writeFileSync('build/finished', '')
