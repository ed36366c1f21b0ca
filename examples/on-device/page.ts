// The form that a browser shows. It noises one answer, once.
import { ANSWERS, noisyReport, send } from './device.js'

const choice = document.querySelector('select') as HTMLSelectElement
const output = document.querySelector('output') as HTMLOutputElement
choice.append(...ANSWERS.map((answer) => new Option(answer)))

let report: number[] | undefined
document.querySelector('button')?.addEventListener('click', async ({ target }) => {
  const button = target as HTMLButtonElement
  report ??= noisyReport(choice.value)
  choice.disabled = button.disabled = true
  try {
    await send(report, location.href)
    output.textContent = `The server got only ${JSON.stringify(report)}.`
  } catch (error) {
    output.textContent = `${error}. Try again.`
    button.disabled = false
  }
})
