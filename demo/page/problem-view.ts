// Shows a fault, or a question about the file with a button for each answer.
import type { ProblemFields } from '../shared/problem.js'
import { button, byId, element } from './dom.js'
import { setReading } from './reading-controls.js'

const LONGEST_LINE = 100

const shortened = (text: string): string => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text)

/** With no problem, it clears the last. */
export function showProblem(id: string, problem?: ProblemFields): void {
  const { message, lines = [], answers = [] } = problem ?? {}
  const items = lines.map(({ line, text }) => Object.assign(element('li', '', shortened(text)), { value: line }))
  const buttons = answers.map(({ label, reading }) => button(label, () => setReading(reading)))
  const box = byId(id)
  box.classList.toggle('asks', answers.length > 0)
  box.replaceChildren(
    ...(message === undefined ? [] : [element('p', '', message)]),
    ...(items.length > 0 ? [element('ol', 'lines', ...items)] : []),
    ...(buttons.length > 0 ? [element('div', 'buttons', ...buttons)] : []),
  )
}
