import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'

const { exports: entries } = JSON.parse(readFileSync('package.json', 'utf8'))
const declarationsOf = (module) => readFileSync(module.replace(/\.js$/, '.d.ts'), 'utf8')
const DECLARATION = '^export (?:declare )?(?:abstract )?(?:function|class|const|interface|type)'

/** Each name that a built module exports, with the declarations that define it. */
function exportsOf(module) {
  const text = declarationsOf(module)
  const own = Array.from(text.matchAll(new RegExp(`${DECLARATION} (\\w+)`, 'gm')), ([, name]) => ({ name, text }))
  const passedOn = [...text.matchAll(/^export (?:type )?\{([^}]+)\} from '(.+)'/gm)].flatMap(([, list, path]) => {
    const names = list.split(',').map((name) => name.trim().replace(/^type | as \w+$/g, ''))
    return exportsOf(join(dirname(module), path)).filter(({ name }) => names.includes(name))
  })
  const whole = [...text.matchAll(/^export (?:type )?\* from '(.+)'/gm)].flatMap(([, path]) =>
    exportsOf(join(dirname(module), path)),
  )
  return [...own, ...passedOn, ...whole]
}

test.each(Object.keys(entries).filter((entry) => entries[entry].import))(
  'every name that the entry %s exports has a doc comment',
  async (entry) => {
    const found = exportsOf(entries[entry].import)
    const values = Object.keys(await import(pathToFileURL(entries[entry].import).href))
    expect(found.map(({ name }) => name)).toEqual(expect.arrayContaining(values))
    const bare = found.filter(({ name, text }) => !new RegExp(`\\*/\\n${DECLARATION} ${name}\\b`, 'm').test(text))
    expect(bare.map(({ name }) => name)).toEqual([])
  },
)
