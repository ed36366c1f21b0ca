import { startBenchmarkView } from './benchmark-view.js'
import { byId } from './dom.js'
import { startReleaseView } from './release-view.js'

function showView(): void {
  const current = location.hash === '#benchmark' ? 'benchmark' : 'release'
  for (const view of ['release', 'benchmark']) {
    byId(`${view}-view`).hidden = view !== current
    byId(`${view}-link`).ariaCurrent = view === current ? 'page' : null
  }
}

addEventListener('hashchange', showView)
showView()
startReleaseView()
startBenchmarkView()
