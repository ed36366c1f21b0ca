// Builds dist/: ES modules, CommonJS and one browser file, each with the kernel embedded, and modules for workerd.
import { execFileSync } from 'node:child_process'
import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, relative, resolve } from 'node:path'
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild'
import { buildKernel } from './build-kernel.js'
import { buildSplitter } from './build-splitter.js'

const ENTRIES = ['index', 'testing', 'analysis/index', 'files', 'node', 'sql/index']
const COMMAND = 'cli/main'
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

/** workerd compiles no bytes for a script, but hands over an imported `.wasm` file as a compiled module. */
const importedKernel: Plugin = {
  name: 'imported-kernel',
  setup(bundler) {
    bundler.onResolve({ filter: /\.wasm$/ }, ({ path }) => ({ path, external: true, sideEffects: false }))
    bundler.onLoad({ filter: /[\\/]backend[\\/]compile\.ts$/ }, () => ({
      contents: `import kernel from './kernel.wasm'\nexport const compileKernel = () => kernel`,
    }))
  },
}

/**
 * esbuild makes a chunk for each set of entries that share code, and each file costs Node about a millisecond. Once every
 * other entry imports the main one, all of its code is in one chunk.
 */
const oneMainChunk: Plugin = {
  name: 'one-main-chunk',
  setup(bundler) {
    // The import is dropped from the output, as intended.
    bundler.initialOptions.logOverride = { 'ignored-bare-import': 'silent' }
    bundler.onResolve({ filter: /^main-entry$/ }, () => ({ path: resolve('src/index.ts') }))
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
      /^(testing|evaluate|analysis|read|write|files|cli|node|sql|budget[\\/]ledger)\b/.test(relative('src', path))
        ? { contents: `${readFileSync(path, 'utf8')}\nimport 'main-entry'`, loader: 'ts' }
        : undefined,
    )
  },
}

const common: BuildOptions = { target: 'es2022', platform: 'neutral', logLevel: 'warning' }

/**
 * esbuild keeps an unused constant such as `2 ** 24`, since arithmetic or a spread can throw. Marking each one pure lets a user's
 * bundler drop it with the rest of its module.
 */
function withPureConstants(code: string): string {
  const computedConstant =
    /^var ([A-Z][A-Z\d_]*) = (.*(?: [-+*/]\*? | << |\$\{|\.\.\.).*|[[{]\n(?: {2}.*\n)+[\]}]|\{ .* \});$/gm
  return code.replace(computedConstant, 'var $1 = /* @__PURE__ */ (() => ($2))();')
}

/** No chunk does anything as it loads, and a user's bundler warns of an import that is only there in case it did. */
function withoutBareImports(code: string): string {
  return code.replace(/^import "\..*\.js";\n/gm, '')
}

/** Writes a module for each entry, and chunks for what they share. */
async function buildSplit(entries: string[], options: BuildOptions): Promise<Metafile> {
  const { metafile } = await build({
    ...common,
    entryPoints: entries.map((entry) => `src/${entry}.ts`),
    outbase: 'src',
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    ...options,
    metafile: true,
  })
  for (const path of Object.keys(metafile.outputs)) {
    writeFileSync(path, withPureConstants(withoutBareImports(readFileSync(path, 'utf8'))))
  }
  return metafile
}

async function buildModules(): Promise<void> {
  const options = { outdir: 'dist/esm', chunkNames: 'chunks/[name]-[hash]', plugins: [lazyLoader, oneMainChunk] }
  const { outputs } = await buildSplit([...ENTRIES, COMMAND], options)
  // The command is never required, so chunks that it alone imports are left out.
  const required = new Set(ENTRIES.map((entry) => `dist/esm/${entry}.js`))
  for (const module of required) {
    for (const { path, external } of outputs[module].imports) if (!external) required.add(path)
  }
  // Converting chunk by chunk keeps one copy of each class across the entries, as in the ES modules.
  await build({
    ...common,
    entryPoints: [...required],
    outbase: 'dist/esm',
    outdir: 'dist/cjs',
    format: 'cjs',
    platform: 'node',
  })
  writeFileSync('dist/cjs/package.json', '{ "type": "commonjs", "sideEffects": false }\n')
}

async function buildForWorkerd(): Promise<void> {
  // Chunks lie beside index.js, so that whichever of them holds the import finds the kernel.
  await buildSplit(ENTRIES, { outdir: 'dist/workerd', plugins: [importedKernel, lazyLoader] })
  copyFileSync('build/kernel.wasm', 'dist/workerd/kernel.wasm')
}

async function buildBrowserFile(): Promise<void> {
  await build({
    ...common,
    entryPoints: ['src/index.ts'],
    outfile: 'dist/laplace-dp.js',
    bundle: true,
    minify: true,
    format: 'esm',
    // This file is copied away from the package and its licences.
    banner: { js: '/*! laplace-dp, MIT licence. Includes @assemblyscript/loader, Apache-2.0 licence. */' },
    plugins: [lazyLoader],
  })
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
await buildSplitter()
await Promise.all([buildModules(), buildForWorkerd(), buildBrowserFile()])
buildDeclarations()
// The loader is part of AssemblyScript and under its licence and notice, which its own package leaves out.
for (const name of ['LICENSE', 'NOTICE']) {
  copyFileSync(`node_modules/assemblyscript/${name}`, `dist/${name}.assemblyscript-loader`)
}
writeFileSync('build/finished', '')
