import { html, type Markup } from './markup.js'
import { CHART_STYLE, PAGE_STYLE } from './style.js'

/** Forbids every script and every request, as a second guard behind the escaping. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

/** A whole page, in pieces. `body` is markup already. */
export function* documentOf(title: string, body: Iterable<string>): Generator<string> {
  const style: Markup = { markup: PAGE_STYLE + CHART_STYLE }
  yield html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${style}</style>
</head>
<body>
`.markup
  yield* body
  yield '</body>\n</html>\n'
}
