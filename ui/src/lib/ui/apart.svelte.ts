/**
 * Derives each field of an object on its own. Props that are spread count as changed all together, so that news of a
 * session would otherwise restart work that depends only on its machine. The set of fields must not change.
 */
export function apart<Fields extends object>(current: () => Fields): Fields {
  const fields = {} as Fields
  for (const name of Object.keys(current()) as (keyof Fields)[]) {
    const value = $derived(current()[name])
    Object.defineProperty(fields, name, { enumerable: true, get: () => value })
  }
  return fields
}
