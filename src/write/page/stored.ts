// A release's JSON inside its page, as a block of data that a browser does not run.
import { jsonText } from '../json.js'

const [OPENING, CLOSING] = ['<script type="application/json" id="release">', '</script>']

/** Only `<` could end the block. JSON has it in strings alone, where its escape means the same. */
export function* jsonInPage(json: object): Generator<string> {
  yield OPENING
  for (const chunk of jsonText(json)) yield chunk.replaceAll('<', '\\u003c')
  yield `${CLOSING}\n`
}

/** The JSON that a page holds, if it holds a release. A browser may have saved the page again. */
export function jsonOfPage(page: string): string | undefined {
  const start = page.indexOf(OPENING)
  const end = page.indexOf(CLOSING, start)
  return start < 0 || end < 0 ? undefined : page.slice(start + OPENING.length, end)
}

/** The heading of a page that `toHtml` wrote. */
export function titleOfPage(page: string): string | undefined {
  return /<h1>([^<]*)<\/h1>/.exec(page)?.[1].replace(/&#(\d\d);/g, (_, code) => String.fromCharCode(code))
}
