export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type
}

/** A new element. Strings among its children become text, and never markup. */
export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag)
  if (className) made.className = className
  made.append(...children)
  return made
}

export function rowHeader(...children: (Node | string)[]): HTMLElement {
  return Object.assign(element('th', '', ...children), { scope: 'row' })
}

/** Places a mark between two fractions of its track. */
export function place(mark: HTMLElement, from: number, to: number): HTMLElement {
  mark.style.left = `${100 * Math.min(from, to)}%`
  mark.style.width = `${100 * Math.abs(to - from)}%`
  return mark
}

export function formatNumber(value: number, options: Intl.NumberFormatOptions = {}): string {
  return value.toLocaleString('en', options).replace('-', '−')
}

export function counted(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`
}

export function show(id: string, text: string): void {
  byId(id).textContent = text
}

/** A button that is really disabled would lose the keyboard's focus. */
export function setEnabled(id: string, isEnabled: boolean): void {
  byId(id).ariaDisabled = isEnabled ? null : 'true'
}

/** The second click of a double click is no press: by then, another button may have taken the place of the first. */
function whenPressed(target: HTMLElement, action: () => unknown): HTMLElement {
  target.onclick = ({ detail: clicks }) => {
    if (!target.ariaDisabled && clicks < 2) action()
  }
  return target
}

export function onPress(id: string, action: () => unknown): void {
  whenPressed(byId(id), action)
}

export function button(label: string, action: () => unknown): HTMLElement {
  return whenPressed(Object.assign(element('button', '', label), { type: 'button' }), action)
}

export function download(file: File): void {
  const href = URL.createObjectURL(file)
  Object.assign(document.createElement('a'), { href, download: file.name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
