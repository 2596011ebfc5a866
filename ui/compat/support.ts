import type { CompatData, Identifier, SimpleSupportStatement } from '@mdn/browser-compat-data'
import { createRequire } from 'node:module'
import { oldest } from '../build/browsers.ts'

/** MDN's table of which browser has what. */
export const data: CompatData = createRequire(import.meta.url)('@mdn/browser-compat-data')

/** A part of the table by its name, which may be any word from a script or a style. */
export const part = (parent: Identifier | undefined, name: string) =>
  parent && name !== '__compat' && Object.hasOwn(parent, name) ? parent[name] : undefined

const floors = [
  ['safari_ios', oldest.ios],
  ['chrome', oldest.chrome],
  ['chrome_android', oldest.chrome],
] as const

function had({ version_added, version_removed, flags }: SimpleSupportStatement, floor: string) {
  const by = (version: unknown) =>
    typeof version === 'string' && version.replace('≤', '').localeCompare(floor, 'en', { numeric: true }) <= 0
  return !flags && by(version_added) && !by(version_removed)
}

/** Says whether one of the oldest browsers lacks a feature. A prefixed form counts if `prefixed` finds it in use. */
export function tooNew(feature: Identifier | undefined, prefixed: (prefix: string) => boolean = () => false) {
  const support = feature?.__compat?.support
  if (!support) return false
  return floors.some(([browser, floor]) => {
    const forms = [support[browser] ?? []].flat()
    return !forms.some((form) => had(form, floor) && !form.alternative_name && (!form.prefix || prefixed(form.prefix)))
  })
}
