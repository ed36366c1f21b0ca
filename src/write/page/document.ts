import { html, type Markup } from './markup.js'

/** For `bar` and `lineChart`. Each line has its own dashes, so that none is told by colour alone. */
const CHART_STYLE = `
.s0 { color: light-dark(#1565b8, #6db3f8) }
.s1 { color: light-dark(#c4500b, #ffa05c); --dashes: 7 4 }
.s2 { color: light-dark(#0b7d5c, #4fd1a5); --dashes: 1 4 }
.s3 { color: light-dark(#a03a96, #ec9be3); --dashes: 10 4 1 4 }
.s4 { color: light-dark(#806a00, #e3cb4f); --dashes: 3 4 }
.s5 { color: light-dark(#555d68, #b9c1cc); --dashes: 16 5 }
.bar { display: block; width: 100%; height: .8rem; overflow: visible }
.bar rect { fill: light-dark(#8dbcec, #35699f) }
.bar line { stroke: currentColor; stroke-width: 2 }
.chart { display: grid; grid-template: 15rem 1.6rem / auto minmax(0, 1fr); column-gap: .5rem; margin: 1rem 0 .4rem; font-size: .8rem }
.chart svg { width: 100%; height: 100%; overflow: visible }
.levels { display: flex; flex-direction: column; justify-content: space-between; text-align: right; line-height: 0 }
.plot path { vector-effect: non-scaling-stroke }
.ticks { grid-column: 2; fill: currentColor }
.grid { stroke: currentColor; opacity: .13 }
.zero, .ticks line { stroke: currentColor; opacity: .5 }
.band { fill: currentColor; opacity: .2 }
.line, .dots { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round }
.line { stroke-width: 1.6; stroke-dasharray: var(--dashes, none) }
.dots { stroke-width: 6 }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.2rem; margin: .4rem 0 0; padding: 0; list-style: none; font-size: .85rem }
.legend svg { width: 32px; height: 10px; margin-right: .4rem }
@media (max-width: 40rem) { .chart { grid-template-rows: 12rem 1.6rem } .minor { display: none } }
`

const PAGE_STYLE = `
:root { color-scheme: light dark; --paper: light-dark(#fff, #14171c); --quiet: light-dark(#565e69, #a5aeba); --rule: light-dark(#dde1e6, #323842) }
body { max-width: 54rem; margin: 0 auto; padding: 2rem 1rem 4rem; font: 1rem/1.5 system-ui, sans-serif; background: var(--paper); color: light-dark(#1b1f24, #e6e9ee); overflow-wrap: break-word }
h1 { margin: 0 0 .6rem; font-size: 2rem; line-height: 1.2 }
h2 { margin: 0 0 .4rem; font-size: 1.35rem; line-height: 1.3 }
h3 { margin: 1.4rem 0 .3rem; font-size: 1rem }
h2 small { font-size: 1rem; font-weight: 400 }
p, ul { margin: .4rem 0 }
a { color: light-dark(#1565b8, #8cc4fa) }
small, .note, thead { color: var(--quiet) }
.note { font-size: .875rem }
.alert { margin: 0 0 1.5rem; padding: .7rem 1rem; border: 2px solid light-dark(#b3261e, #ff8a80); border-radius: .4rem }
nav ul { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; padding: 0; list-style: none }
section { margin-top: 2rem; padding-top: 1.4rem; border-top: 1px solid var(--rule) }
figure { margin: 1.2rem 0 }
figcaption { font-weight: 600 }
figcaption small { font-weight: 400 }
code { font-size: .9em }
header span { white-space: nowrap }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12rem, 45%), 1fr)); gap: 1rem; margin: 1rem 0 }
.figures dd { margin: 0 }
.figures span { display: inline-block }
.figures b { display: block; font-size: 1.7rem; line-height: 1.2 }
.facts { display: grid; grid-template-columns: 10rem minmax(0, 1fr); gap: .7rem 1.2rem; margin: 1rem 0 }
.facts dt { font-weight: 600 }
.facts dd { margin: 0 }
.rows { margin: 1rem 0 .6rem; overflow: auto }
.rows.long { max-height: 44rem }
.rows.long.charted { max-height: 19rem }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .5rem; border-bottom: 1px solid var(--rule); text-align: right; vertical-align: top }
th { font-weight: 400 }
thead th { position: sticky; top: 0; background: var(--paper); box-shadow: 0 1px var(--quiet); font-weight: 600; vertical-align: bottom }
tr > :first-child { padding-left: 0 }
.key { max-width: 16rem; text-align: left }
td b { font-weight: 600; white-space: nowrap }
td small { display: block; font-size: .85em; line-height: 1.3 }
td .bar { width: 0; min-width: 100%; height: .5rem; margin: .15rem 0 }
.several td { padding-left: 1.4rem }
td.wide { width: 42%; vertical-align: middle }
td.wide .bar { height: .8rem }
td.range { color: var(--quiet) }
@media (max-width: 40rem) {
  h1 { font-size: 1.6rem }
  th, td, .several td { padding: .3rem }
  table { font-size: .82rem }
  .key { max-width: 8rem }
  td.wide { width: 22% }
  .facts { display: block }
  .facts dd { margin-bottom: .8rem }
}
@page { margin: 16mm }
@media print {
  :root { color-scheme: light; font-size: 10pt }
  body { max-width: none; padding: 0 }
  nav { display: none }
  a { color: inherit; text-decoration: none }
  .rows, .rows.long, .rows.long.charted { max-height: none; overflow: visible }
  .rows.narrow { columns: 15rem; column-gap: 1.5rem; font-size: .8rem }
  .narrow table { font-size: inherit }
  th, td { padding-block: .12rem }
  thead th { position: static; box-shadow: none }
  figure, tr, .figures, .facts dd { break-inside: avoid }
  h2, h2 + p, h3 { break-after: avoid }
}
`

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
