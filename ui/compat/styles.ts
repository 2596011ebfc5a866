import type { Identifier } from '@mdn/browser-compat-data'
import postcss, { type Declaration, type Node } from 'postcss'
import { data, part, tooNew } from './support.ts'

const { properties, selectors, types, 'at-rules': atRules } = data.css
const words = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((found) => found[1]!)

/** Functions are filed by themselves, or under the kind of value that they give. */
function functionNamed(name: string) {
  const kinds = [types, types?.color, types?.image, types?.gradient, types?.['easing-function']]
  return kinds.map((kind) => part(kind, name)).find(Boolean)
}

function guarded(node: Node | undefined): boolean {
  return !!node && ((node instanceof postcss.AtRule && node.name === 'supports') || guarded(node.parent))
}

/** Lists what a style sheet uses, outside `@supports`, and one of the oldest browsers lacks. */
export function newInStyles(css: string) {
  const found = new Set<string>()
  const check = (name: string, feature: Identifier | undefined) => tooNew(feature) && found.add(name)

  function checkDeclaration({ prop, value, parent }: Declaration) {
    const property = part(properties, prop)
    const prefixed = (prefix: string) => !!parent?.some((other) => 'prop' in other && other.prop === prefix + prop)
    if (tooNew(property, prefixed)) found.add(prop)
    const bare = value.replace(/"[^"]*"|'[^']*'|url\([^)]*\)/g, '')
    for (const name of words(bare, /([\w-]+)\(/g)) check(`${name}()`, functionNamed(name))
    for (const unit of words(bare, /\d([a-z]+)\b/g)) check(`the unit ${unit}`, part(types?.length, unit))
    if (tooNew(property)) return
    for (const word of words(bare, /([\w-]+)/g)) check(`${prop}: ${word}`, part(property, word))
  }

  postcss.parse(css).walk((node) => {
    if (guarded(node)) return
    if (node.type === 'decl') {
      checkDeclaration(node)
    } else if (node.type === 'rule') {
      for (const name of words(node.selector, /:([\w-]+)/g)) check(`:${name}`, part(selectors, name))
    } else if (node.type === 'atrule') {
      const rule = part(atRules, node.name)
      check(`@${node.name}`, rule)
      for (const name of words(node.params, /\(([\w-]+)/g)) check(`@${node.name} (${name})`, part(rule, name))
    }
  })
  return [...found]
}
