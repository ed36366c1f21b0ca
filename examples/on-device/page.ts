// The form that a browser shows. It noises one answer, once, under a daily budget that its tabs share.
import { indexedDbStore, type LaplaceError } from 'laplace-dp'
import { ANSWERS, noisyReport, send } from './device.js'

const choice = document.querySelector('select') as HTMLSelectElement
const output = document.querySelector('output') as HTMLOutputElement
choice.append(...ANSWERS.map((answer) => new Option(answer)))

const store = indexedDbStore('privacy-budget')
let report: number[] | undefined
document.querySelector('button')?.addEventListener('click', async ({ target }) => {
  const button = target as HTMLButtonElement
  choice.disabled = button.disabled = true
  try {
    report ??= await noisyReport(choice.value, store)
    await send(report, location.href)
    output.textContent = `The server got only ${JSON.stringify(report)}.`
  } catch (error) {
    const isSpent = (error as LaplaceError).code === 'BUDGET_EXCEEDED'
    output.textContent = isSpent ? "Today's budget is spent, so nothing was sent." : `Not sent. ${error}`
    button.disabled = isSpent
  }
})
