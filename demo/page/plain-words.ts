// The reader's messages name the command's flags. Here they name the page's controls.
const CONTROLS: readonly (readonly [RegExp, string])[] = [
  [/, and give --skip-missing to leave such rows out/, ''],
  [/Give --decimal point or --decimal comma|give --decimal comma/, 'Choose the “Decimal mark”'],
  [/Name every column, and give --separator if it is not a comma/, 'Check the “Separator”'],
  [/--columns has/, 'the table has'],
  [/--header-line/g, '“Header”'],
  [/--separator/g, '“Separator”'],
  [/--missing-marker/g, '“Missing value”'],
  [/\bgive “/g, 'set “'],
  [/, Choose/, ', choose'],
]
const OTHER_FLAG = / --(quotes|encoding|columns|header-rows|where|skip-missing)\b/

export function inPlainWords(message: string): string {
  const sentences = CONTROLS.reduce((text, [flag, control]) => text.replace(flag, control), message).split(/(?<=\.) /)
  const kept = sentences.filter((sentence, place) => place === 0 || !OTHER_FLAG.test(` ${sentence}`))
  if (kept.length < sentences.length) kept.push('The laplace-dp command has more ways to read a file.')
  return kept.join(' ').replace(/^the file/, 'The file')
}
