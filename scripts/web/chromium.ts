import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe']

export const NO_CHROMIUM = 'no Chromium was found. Put chromium on PATH, or set CHROMIUM_PATH to a Chromium or Chrome.'

/** The browser named by `CHROMIUM_PATH`, or else the first on `PATH`. */
export function findChromium({ CHROMIUM_PATH, PATH = '' }: NodeJS.ProcessEnv = process.env): string | undefined {
  if (CHROMIUM_PATH) {
    if (existsSync(CHROMIUM_PATH)) return CHROMIUM_PATH
    throw new Error(`CHROMIUM_PATH is ${CHROMIUM_PATH}, but there is no such file.`)
  }
  const folders = PATH.split(delimiter).filter(Boolean)
  return COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command))).find(existsSync)
}

/** Starts a headless browser with an empty profile. Playwright turns its background networking off. */
export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium()
  if (executablePath === undefined) throw new Error(`This needs a browser, but ${NO_CHROMIUM}`)
  return chromium.launch({ executablePath, args: ['--disable-quic', '--disable-gpu'] })
}
