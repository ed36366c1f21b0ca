import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { bundle } from '../../scripts/web/bundle.js'
import { BARE_PAGE, serve } from '../../scripts/web/server.js'
import { useChromium } from '../helpers/browser.js'
import { expectWholeAccount, fixture, useAccount } from '../released/budgets/cases.js'

const { newPage } = useChromium()
let script: string
beforeAll(async () => {
  script = await bundle(new URL('account-page.ts', import.meta.url))
})

async function openPage(headers = {}) {
  const site = await serve(new Map(Object.entries({ 'index.html': BARE_PAGE, 'main.js': script })), headers)
  onTestFinished(site.close)
  const page = await newPage()
  await page.goto(site.url)
  return page
}

/** Another tab of the same profile. */
async function openTab(page) {
  const [tab] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void window.open(location.href))])
  await tab.waitForFunction(() => globalThis.reserve)
  return tab
}

const reserve = (page, options) => page.evaluate((options) => globalThis.reserve(options), options)

test('the contract holds, and every write waits for the disk', async () => {
  const page = await openPage()
  const durabilities = await page.evaluate(async () => {
    const seen = new Set()
    const { add } = IDBObjectStore.prototype
    IDBObjectStore.prototype.add = function (value) {
      seen.add(this.transaction.durability)
      return add.call(this, value)
    }
    await library.checkBudgetStore(() => library.indexedDbStore('checked'))
    return [...seen]
  })
  expect(durabilities).toEqual(['strict'])
})

test('a reload hands out no fresh budget', async () => {
  const page = await openPage()
  expect(await reserve(page, { epsilon: 0.6, id: 'monday', label: 'theme' })).toBe('granted')
  await page.reload()
  expect(await reserve(page, { epsilon: 0.6 })).toBe('BUDGET_EXCEEDED')
  expect(await reserve(page, { epsilon: 0.1, id: 'monday' })).toBe('ALREADY_SPENT')
  expect(await page.evaluate(() => globalThis.spent())).toMatchObject({
    epsilonSpent: 0.6,
    entries: [{ label: 'theme' }],
  })
})

test('two tabs and a worker race, and exactly the charges that fit are granted', async () => {
  const page = await openPage()
  const tab = await openTab(page)
  const [worker] = await Promise.all([
    page.waitForEvent('worker'),
    page.evaluate(
      () => new Promise((resolve) => (new Worker('main.js', { type: 'module' }).onmessage = () => resolve())),
    ),
  ])
  const rivals = [page, tab, worker]
  const same = await Promise.all(rivals.map((rival) => reserve(rival, { epsilon: 0.1, id: 'job' })))
  expect(same.toSorted()).toEqual(['ALREADY_SPENT', 'ALREADY_SPENT', 'granted'])
  const many = rivals.flatMap((rival) => Array.from({ length: 12 }, () => reserve(rival, { epsilon: 0.03 })))
  expect((await Promise.all(many)).toSorted()).toEqual([
    ...Array(6).fill('BUDGET_EXCEEDED'),
    ...Array(30).fill('granted'),
  ])
  expect(await worker.evaluate(() => globalThis.spent())).toMatchObject({ epsilonSpent: 1, entries: { length: 31 } })
})

test('where storage is denied, no budget is given', async () => {
  // A sandboxed page has no origin, and so no storage.
  const page = await openPage({
    'content-security-policy': 'sandbox allow-scripts',
    'access-control-allow-origin': '*',
  })
  expect(await reserve(page, { epsilon: 0.1 })).toBe('IO_FAILED')
})

test('a write that is aborted after its request succeeded gives no budget', async () => {
  const page = await openPage()
  await reserve(page, { epsilon: 0.1 })
  await page.evaluate(() => {
    const { add } = IDBObjectStore.prototype
    IDBObjectStore.prototype.add = function (value) {
      const request = add.call(this, value)
      request.addEventListener('success', () => this.transaction.abort())
      return request
    }
  })
  expect(await reserve(page, { epsilon: 0.1 })).toBe('IO_FAILED')
  expect(await page.evaluate(() => globalThis.spent())).toMatchObject({ epsilonSpent: 0.1 })
})

test('a database that is cleared while in use, newer, or not ours is refused', async () => {
  const page = await openPage()
  const codes = await page.evaluate(async () => {
    const finished = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)))
    const open = (name) => library.budgetAccount({ store: library.indexedDbStore(name), name: 'a', epsilon: 1 })
    const account = await open('cleared')
    await finished(indexedDB.deleteDatabase('cleared'))
    await finished(indexedDB.open('newer', 2))
    await finished(indexedDB.open('other', 1))
    const outcomes = await Promise.allSettled([account.reserve({ epsilon: 1 }), open('newer'), open('other')])
    return outcomes.map(({ reason }) => reason?.code)
  })
  expect(codes).toEqual(['LEDGER_DAMAGED', 'UNSUPPORTED_VERSION', 'LEDGER_MISMATCH'])
})

test("an application's own store called records is refused, and left as it was", async () => {
  const page = await openPage()
  const outcome = await page.evaluate(async () => {
    const finished = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)))
    const request = indexedDB.open('app', 1)
    request.onupgradeneeded = () => request.result.createObjectStore('records', { autoIncrement: true })
    const database = await finished(request)
    const store = library.indexedDbStore('app')
    const { code } = await library.budgetAccount({ store, name: 'a', epsilon: 1 }).catch((error) => error)
    return [code, await finished(database.transaction('records').objectStore('records').count())]
  })
  expect(outcome).toEqual(['LEDGER_MISMATCH', 0])
})

test('behind a blocked delete an opening fails, and the next one works', async () => {
  const page = await openPage()
  await page.clock.install()
  await page.evaluate(async () => {
    const request = indexedDB.open('budgets', 1)
    globalThis.blocker = await new Promise((resolve) => (request.onsuccess = () => resolve(request.result)))
    await new Promise((resolve) => (indexedDB.deleteDatabase('budgets').onblocked = resolve))
    globalThis.waiting = globalThis.reserve({ epsilon: 0.1 })
  })
  await page.clock.fastForward(10_000)
  expect(await page.evaluate(() => globalThis.waiting)).toBe('IO_FAILED')
  await page.evaluate(() => globalThis.blocker.close())
  expect(await reserve(page, { epsilon: 0.1 })).toBe('granted')
})

test('a database of version 1, as it was released, opens whole', async () => {
  const page = await openPage()
  await page.evaluate(
    async ({ version, stores }) => {
      const request = indexedDB.open('stored', version)
      request.onupgradeneeded = () => {
        for (const { name, keyPath, indices, values } of stores) {
          const store = request.result.createObjectStore(name, { keyPath })
          for (const index of indices) store.createIndex(index.name, index.keyPath, index)
          for (const value of values) store.add(value)
        }
      }
      await new Promise((resolve) => (request.onsuccess = resolve))
    },
    JSON.parse(fixture('indexed-db.json')),
  )
  const used = await page.evaluate(`(${useAccount})(library, library.indexedDbStore('stored'))`)
  expectWholeAccount(used, 'indexed-db.json')
})
