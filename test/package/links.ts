import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'

const withoutCodeBlocks = (path) => readFileSync(path, 'utf8').replace(/^ *(`{3,}).*\n[\s\S]*?^ *\1$/gm, '')

/** The anchors of a page: those that it states, and those that GitHub makes of its headings. */
function anchorsOf(path: string): Set<string> {
  const text = withoutCodeBlocks(path)
  const anchors = new Set(Array.from(text.matchAll(/<a id="(.+?)">/g), ([, id]) => id))
  const seen = new Map()
  for (const [, heading] of text.matchAll(/^#+ (.+)$/gm)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-')
    const repeats = seen.get(slug) ?? 0
    seen.set(slug, repeats + 1)
    anchors.add(repeats === 0 ? slug : `${slug}-${repeats}`)
  }
  return anchors
}

/** The files and folders under a package's root that npm ships. Its `files` must be plain paths, and not patterns. */
export function shippedPaths(root: string): string[] {
  const { files } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  const walk = (path) =>
    statSync(join(root, path)).isDirectory()
      ? [path, ...readdirSync(join(root, path)).flatMap((name) => walk(`${path}/${name}`))]
      : [path]
  const alwaysShipped = ['package.json', 'README.md', 'LICENSE'].filter((name) => existsSync(join(root, name)))
  return [...alwaysShipped, ...files].flatMap(walk)
}

/** Each relative link in a shipped page that leads to no shipped file, or to no heading of it. */
export function deadLinks(root: string): string[] {
  const shipped = shippedPaths(root)
  const pages = shipped.filter((path) => path.endsWith('.md'))
  const anchors = new Map(pages.map((page) => [page, anchorsOf(join(root, page))]))
  const isAlive = (page, link) => {
    const [file, anchor] = decodeURI(link).split('#')
    const target = file === '' ? page : posix.join(posix.dirname(page), file).replace(/\/$/, '')
    return anchor && anchors.has(target) ? anchors.get(target).has(anchor) : shipped.includes(target)
  }
  return pages.flatMap((page) => {
    const prose = withoutCodeBlocks(join(root, page)).replace(/`[^`\n]*`/g, '')
    return Array.from(prose.matchAll(/(?:\]\(|^\[[^\]^]+\]: |\b(?:src|href)=")([^\s)"]+)/gm), ([, link]) => link)
      .filter((link) => !/^[a-z]+:/.test(link) && !isAlive(page, link))
      .map((link) => `${page}: ${link}`)
  })
}
