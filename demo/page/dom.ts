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
