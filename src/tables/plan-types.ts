// What the compiler can tell from a plan that is written out: the fields of its rows, and some of its mistakes. Where a
// plan's names are only known to be strings, every check passes and a row may have any field.
import type { HistogramKey } from '../columns/key-text.js'

type IsWide<Names> = string extends Names ? true : false
type OtherOf<Dimension> = Dimension extends { other?: infer Other } ? Extract<Other, string | number> : never
type KeyIn<Keys> = Keys extends 'unknown' ? string : Keys extends ArrayLike<infer Key> ? Key : never

type KeyOf<Dimension> = Dimension extends 'unknown' | ArrayLike<unknown>
  ? KeyIn<Dimension>
  : Dimension extends { time: infer Part }
    ? Part extends 'hour' | 'weekday'
      ? number
      : string
    : (Dimension extends { keys: infer Keys } ? KeyIn<Keys> : number) | OtherOf<Dimension>

/** A dimension's fields, each with the dimension's name and the type of its keys. */
type FieldsOf<Name, Dimension> = Dimension extends {
  columns: infer Columns extends readonly string[]
  tuples: readonly (infer Tuple extends readonly unknown[])[]
}
  ? {
      [At in keyof Columns]: {
        dimension: Name
        field: Columns[At]
        key: (At extends keyof Tuple ? Tuple[At] : Tuple[number]) | OtherOf<Dimension>
      }
    }[number]
  : { dimension: Name; field: Name; key: KeyOf<Dimension> }

interface Field {
  dimension: string
  field: string
  key: unknown
}

type Fields<Crossed> = Extract<{ [Name in keyof Crossed]: FieldsOf<Name, Crossed[Name]> }[keyof Crossed], Field>
type Chosen<One, By> = One extends Field
  ? [Extract<By, One['dimension' | 'field']>] extends [never]
    ? never
    : One
  : never
type NamesIn<Crossed> = Fields<Crossed>['dimension' | 'field']

/** The keys in a row of a table that is by some of the dimensions. */
export type KeysOfRow<Crossed, By = keyof Crossed> = true extends IsWide<By> | IsWide<NamesIn<Crossed>>
  ? Record<string, HistogramKey>
  : { [One in Extract<Chosen<Fields<Crossed>, By>, Field> as One['field']]: One['key'] }

/** Lets each table be by nothing but the plan's dimensions. */
export type ByKnownNames<Tables, Crossed> = {
  readonly [Name in keyof Tables]: Tables[Name] extends { by: readonly (infer By)[] }
    ? IsWide<By> extends true
      ? unknown
      : { readonly by: readonly NamesIn<Crossed>[] }
    : unknown
}

type UnknownIn<Crossed, By> = {
  [Name in keyof Crossed]: [Crossed[Name]] extends ['unknown' | { keys: 'unknown' }] ? Extract<Name, By> : never
}[keyof Crossed]

/** Asks for `delta` where a table is by unknown keys. */
export type DeltaFor<Crossed, By = keyof Crossed> = [UnknownIn<Crossed, By>] extends [never]
  ? unknown
  : { readonly delta: number }

/** The kind of each of a table's measures. */
export type KindsOf<Table> = 'measures' extends keyof Table
  ? {
      readonly [Name in keyof NonNullable<Table['measures']>]: NonNullable<Table['measures']>[Name] extends {
        kind: infer Kind
      }
        ? Kind
        : never
    }
  : { readonly count: 'count' }

export type ByOf<Table> = Table extends { by: readonly (infer By)[] } ? By : never
