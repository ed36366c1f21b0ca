// Prints plan.schema.json. Its shape and its descriptions come from the types, and this adds what a type cannot say.
// It is plain JavaScript because it runs beside its tools, which are installed apart.
import { createGenerator } from 'ts-json-schema-generator'

const SAFE = Number.MAX_SAFE_INTEGER
const positive = { exclusiveMinimum: 0 }
const whole = { type: 'integer', minimum: 1, maximum: SAFE }
const distinct = { minItems: 1, uniqueItems: true }
const day = { pattern: '^[0-9]{4}(-[0-9]{2}(-[0-9]{2})?|-W[0-9]{2})?$' }
const fieldName = { type: 'string', not: { pattern: '^(0|[1-9][0-9]*|__proto__)$' } }
const tableName = {
  pattern: '^[\\p{L}\\p{N}_]([\\p{L}\\p{M}\\p{N}_ .-]{0,58}[\\p{L}\\p{M}\\p{N}_-])?$',
  not: {
    pattern:
      '^(__proto__$|([Cc][Oo][Nn]|[Pp][Rr][Nn]|[Aa][Uu][Xx]|[Nn][Uu][Ll]|([Cc][Oo][Mm]|[Ll][Pp][Tt])[0-9])(\\.|$))',
  },
}
const someMeasures = { minProperties: 1, maxProperties: 1000 }

/** By the name of an option, wherever it stands. */
const OPTION_RULES = {
  ...Object.fromEntries(['epsilon', 'sensitivity', 'weight', 'maxTotal', 'step'].map((name) => [name, positive])),
  ...Object.fromEntries(['maxContributions', 'maxCells', 'maxPerCell', 'count'].map((name) => [name, whole])),
  delta: { minimum: 0, exclusiveMaximum: 1 },
  at: { minimum: 0, maximum: 1 },
  from: day,
  to: day,
  file: { minLength: 1 },
  zone: { minLength: 1 },
  other: { type: ['string', 'integer'], minLength: 1, minimum: -SAFE, maximum: SAFE },
  by: { uniqueItems: true },
  edges: { minItems: 2, uniqueItems: true },
  columns: { ...distinct, items: fieldName },
  tuples: { ...distinct, items: { minItems: 1 } },
  measures: { ...someMeasures, propertyNames: fieldName },
}

/** By the name of a type. */
const TYPE_RULES = {
  Key: { pattern: '\\S', minimum: -SAFE, maximum: SAFE },
  Keys: distinct,
  Dimensions: { propertyNames: fieldName },
  Tables: { ...someMeasures, propertyNames: tableName },
  TimeKeys: {
    dependencies: { from: ['to'], to: ['from'] },
    anyOf: [{ required: ['from'] }, { properties: { time: { enum: ['hour', 'weekday'] } } }],
  },
}

const ONE_PRIVACY_UNIT = {
  oneOf: [
    { required: ['rowIsUnit'], properties: { rowIsUnit: { const: true } } },
    { required: ['unit'] },
    { required: ['counted'] },
  ],
  dependencies: { maxContributions: ['unit'], maxCells: ['unit'], maxPerCell: ['maxCells'] },
  not: { required: ['maxContributions', 'maxCells'] },
}

/** @type {(schema: unknown) => void} */
function addOptionRules(schema) {
  if (typeof schema !== 'object' || schema === null) return
  for (const part of Object.values(schema)) addOptionRules(part)
  for (const [name, option] of Object.entries(schema.properties ?? {})) Object.assign(option, OPTION_RULES[name])
}

const settings = { path: 'scripts/plan-file.ts', type: 'Plan', expose: 'all', topRef: false, skipTypeCheck: true }
const { $schema, definitions, ...plan } = createGenerator(settings).createSchema('Plan')
addOptionRules([plan, definitions])
for (const [name, rules] of Object.entries(TYPE_RULES)) Object.assign(definitions[name], rules)
console.log(
  JSON.stringify(
    { $schema, title: 'A plan for laplace-dp tabulate', ...plan, ...ONE_PRIVACY_UNIT, definitions },
    null,
    2,
  ),
)
