// Drives the playground as a user does.
import { readFileSync } from 'node:fs'

const SELECTS = ['separator', 'header', 'decimal', 'statistic', 'value', 'column', 'unit']

/** Waits until the worker has answered all that it was asked. */
export const settled = (page) =>
  page.locator('#release-view:not([aria-busy]) #file-name:not(:empty)').waitFor({ state: 'attached' })

/** Makes each change, as a pair of a control's id and its value. */
export async function set(page, changes) {
  for (const [id, value] of Object.entries(changes)) {
    if (id === 'epsilon') await page.press('#epsilon', value)
    else if (SELECTS.includes(id)) await page.selectOption(`#${id}`, value)
    else {
      await page.fill(`#${id}`, value)
      await page.locator(`#${id}`).blur()
    }
    await settled(page)
  }
}

export async function press(page, name) {
  await page.getByRole('button', { name }).click()
  await settled(page)
}

export async function load(page, text, name = 'visits.csv') {
  await page.setInputFiles('#file', { name, mimeType: 'text/csv', buffer: Buffer.from(text) })
  await settled(page)
}

export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name }).click()])
  return readFileSync(await file.path(), 'utf8')
}

export const cellsOf = (page, selector) =>
  page.$$eval(selector, (rows) => rows.map(({ cells }) => Array.from(cells, (cell) => cell.textContent)))

/** The chart's rows: key, true figure and noisy figure. */
export const chartOf = async (page) => (await cellsOf(page, '#bars tr')).map((cells) => cells.toSpliced(1, 1))

export const numberOf = (text) => Number(String(text).replace('−', '-').replaceAll(',', ''))

/** Matches a number, or its text, that is less than `margin` from `value`. */
export const near = (value, margin) => ({ asymmetricMatch: (text) => Math.abs(numberOf(text) - value) < margin })
