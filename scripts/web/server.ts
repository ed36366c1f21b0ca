import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { extname } from 'node:path'

/** The contents of a static site, by path from its root. */
export type Files = ReadonlyMap<string, string | Uint8Array>

export interface Site {
  readonly url: string
  close(): void
}

/** These let a page use `SharedArrayBuffer`, and give it a finer clock. */
export const ISOLATION_HEADERS: Readonly<Record<string, string>> = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
}

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
}

/** Serves `files` from memory, to this machine alone. Port 0 means any free one. */
export async function serve(files: Files, headers: Record<string, string> = {}, port = 0): Promise<Site> {
  const server = createServer((request, response) => {
    const path = request.url?.split('?')[0].slice(1) || 'index.html'
    const body = files.get(path)
    response.writeHead(body === undefined ? 404 : 200, {
      ...headers,
      'content-type': TYPES[extname(path)] ?? 'text/plain',
    })
    response.end(body)
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}

/** A page that does nothing but load `main.js`. */
export const BARE_PAGE =
  '<!doctype html><title>laplace-dp</title><link rel="icon" href="data:,"><script type="module" src="main.js"></script>'
