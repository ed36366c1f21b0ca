// Keeps TypeDoc's pages short, and lists the error codes. It is plain JavaScript because TypeDoc loads it itself.
import { Comment, Context, Converter, ReflectionKind } from 'typedoc'
import { MarkdownTheme } from 'typedoc-plugin-markdown'

/** @import { Application, DeclarationReflection, ProjectReflection } from 'typedoc' */

/** @type {(project: ProjectReflection) => void} */
function nameEntriesAsImported(project) {
  for (const entry of project.children) entry.name = entry.name === 'index' ? 'laplace-dp' : `laplace-dp/${entry.name}`
}

/**
 * A member that comes from a public type is shown there alone, and "Extends" links to it.
 * @type {(project: ProjectReflection) => void}
 */
function dropInheritedMembers(project) {
  const members = project.getReflectionsByKind(ReflectionKind.SomeMember)
  for (const member of members.filter(({ inheritedFrom }) => inheritedFrom?.reflection))
    project.removeReflection(member)
}

/** @type {(errorCode: DeclarationReflection) => { code: string, meaning: string }[]} */
function codesOf({ type }) {
  return type.types.map(({ value }, place) => ({
    code: value,
    meaning: Comment.combineDisplayParts(type.elementSummaries?.[place]).replaceAll('\n', ' ').replaceAll('|', '\\|'),
  }))
}

class CompactTheme extends MarkdownTheme {
  /** @type {MarkdownTheme['getRenderContext']} */
  getRenderContext(page) {
    const context = super.getRenderContext(page)
    const { signature, declaration, signatureTitle, comment } = context.partials

    // Where no parameter or result has a comment, their sections repeat the signature, and only their links are kept.
    context.partials.signature = (model, options) => {
      const full = signature(model, options)
      if (full.includes('| Description |') || model.comment?.getTag('@returns')) return full
      const links = [...new Set(full.match(/\[`\w+`\]\([^)]+\)/g))]
      const textOf = (overload) =>
        comment(overload.comment ?? model.parent.comment ?? new Comment(), { headingLevel: options.headingLevel })
      // An overload with no comment of its own is given the first one's, which is shown once.
      const first = model.parent.signatures?.[0] ?? model
      const isRepeat = model !== first && textOf(model) === textOf(first)
      const parts = [signatureTitle(model, options), !isRepeat && textOf(model)]
      return [...parts, links.length > 0 && `Types: ${links.join(', ')}`].filter(Boolean).join('\n\n')
    }

    context.partials.declaration = (model, options) => {
      if (model.name !== 'ErrorCode') return declaration(model, options)
      const rows = codesOf(model).map(({ code, meaning }) => `| \`${code}\` | ${meaning} |`)
      return [comment(model.comment), '', '| Code | Meaning |', '| --- | --- |', ...rows].join('\n')
    }
    return context
  }
}

/** Types that no entry exports, and that are written out wherever they are used. Any other such type is an error. */
const INLINED = new Set(
  `BigIntArray ClippedColumn Dimensions Epoch ExpectedErrorOptions HistogramMeasure LawKind NarrowIntegerArray NumberArray Numbers
  PartJson Point QuantileColumn ReadsColumn ScaledColumn SummedColumn TakesRest TimeKeys DimensionJson KeyJson TableJson
  MeasureJson`.split(/\s+/),
)

/** @type {(app: Application) => void} */
export function load(app) {
  Context.prototype.shouldInline = (_, name) => INLINED.has(name)
  app.renderer.defineTheme('compact', CompactTheme)
  // The priority puts this after inheritance is resolved, and before members are sorted into groups.
  app.converter.on(
    Converter.EVENT_RESOLVE_END,
    ({ project }) => {
      nameEntriesAsImported(project)
      dropInheritedMembers(project)
    },
    -50,
  )
  app.on('validateProject', (project) => {
    for (const { code, meaning } of codesOf(project.getChildByName(['laplace-dp', 'ErrorCode']))) {
      if (meaning === '') app.logger.validationWarning(`The error code ${code} has no doc comment`)
    }
  })
}
