import { readFileSync } from 'node:fs'

export interface CodeBlock {
  language: string
  code: string
  line: number
}

/** The fenced blocks of a Markdown file. */
export function codeBlocks(path: string | URL): CodeBlock[] {
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n')
  return Array.from(text.matchAll(/^( *)(`{3,}|~{3,})(\w*).*\n([\s\S]*?)^\1\2$/gm), (match) => ({
    language: match[3],
    code: match[4].replace(new RegExp(`^${match[1]}`, 'gm'), ''),
    line: text.slice(0, match.index).split('\n').length,
  }))
}

/** Whether a block installs or runs a script. `npm test` cannot run those without running itself. */
export function callsNpm({ language, code }: CodeBlock): boolean {
  return language === 'sh' && /(^|[;&|])\s*npm\s/m.test(code)
}
