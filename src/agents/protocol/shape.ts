/**
 * Takes what is wanted from parsed JSON, and never fails: a field that is missing, or that a later version of an
 * agent has given another shape, is empty and does not spoil the rest of its message.
 */
export type Shape<T> = (value: unknown) => T;

type Shapes = Record<string, Shape<unknown>>;
type Fields<S extends Shapes> = { [Key in keyof S]: ReturnType<S[Key]> };
type Variants<S extends Shapes> = { [Type in keyof S]: { type: Type } & ReturnType<S[Type]> }[keyof S];

export const text: Shape<string> = (value) => (typeof value === "string" ? value : "");
export const count: Shape<number | undefined> = (value) => (typeof value === "number" ? value : undefined);
export const amount: Shape<number> = (value) => count(value) ?? 0;
export const flag: Shape<boolean> = (value) => value === true;

export const anyObject: Shape<Record<string, unknown>> = (value) =>
  typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};

export function optional<T>(shape: Shape<T>): Shape<T | undefined> {
  return (value): T | undefined => (value === undefined || value === null ? undefined : shape(value));
}

export function object<S extends Shapes>(shapes: S): Shape<Fields<S>> {
  const fields = Object.entries(shapes);
  return (value): Fields<S> =>
    Object.fromEntries(fields.map(([key, shape]) => [key, shape(anyObject(value)[key])])) as Fields<S>;
}

export function record<T>(shape: Shape<T>): Shape<Record<string, T>> {
  return (value): Record<string, T> =>
    Object.fromEntries(Object.entries(anyObject(value)).map(([key, entry]) => [key, shape(entry)]));
}

/** Leaves out the entries that are not understood. */
export function list<T>(shape: Shape<T | undefined>): Shape<T[]> {
  return (value): T[] => (Array.isArray(value) ? value.map(shape).filter((entry) => entry !== undefined) : []);
}

/** One of several objects, told apart by their `type`. */
export function byType<S extends Shapes>(shapes: S): Shape<Variants<S> | undefined> {
  return (value): Variants<S> | undefined => {
    const type = text(anyObject(value).type);
    return Object.hasOwn(shapes, type) ? ({ type, ...anyObject(shapes[type]?.(value)) } as Variants<S>) : undefined;
  };
}
