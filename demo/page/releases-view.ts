// The list of releases. It belongs to no file, so nothing that is done to a file takes one away.
import { button, byId, download, element } from './dom.js'
import { type Format, fileOf } from './downloads.js'
import { forget, keep, keptReleases, type Release } from './kept-releases.js'

const LABELS: Readonly<Record<Format, string>> = {
  csv: 'Download CSV',
  html: 'Download web page',
  json: 'Download JSON',
}
const NOT_KEPT = 'This browser could not store it. Download it before you leave or reload the page.'

const list = byId('release-list')
const title = byId<HTMLInputElement>('title')

async function remove(release: Release, item: HTMLElement): Promise<void> {
  if (!confirm('Remove this release from the browser? It cannot be made again, and its ε stays spent.')) return
  // One that could not be stored is on the page alone.
  await forget(release).catch(() => {})
  item.remove()
  byId('releases').hidden = list.childElementCount === 0
}

function showRelease(release: Release): HTMLElement {
  const time = new Date(release.time).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'medium' })
  const buttons = Object.entries(LABELS).map(([format, label]) =>
    button(label, () => download(fileOf(release, format as Format, title.value))),
  )
  const removal = button('Remove', () => remove(release, item))
  const item = element(
    'li',
    '',
    element('p', '', release.summary, ' ', element('span', 'hint unbroken', time)),
    element('div', 'buttons', ...buttons, removal),
  )
  list.prepend(item)
  byId('releases').hidden = false
  return item
}

export async function addRelease(release: Release): Promise<void> {
  const isKept = await keep(release).then(
    () => true,
    () => false,
  )
  const item = showRelease(release)
  if (!isKept) item.append(element('p', 'notice', NOT_KEPT))
}

/** Where the browser denies storage there are none, and the budget's notice says so. */
export async function showKeptReleases(): Promise<void> {
  for (const release of await keptReleases().catch(() => [])) showRelease(release)
}
