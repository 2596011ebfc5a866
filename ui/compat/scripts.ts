import type { Identifier } from '@mdn/browser-compat-data'
import { parse, type AnyNode } from 'acorn'
import { data, part, tooNew } from './support.ts'

const owners = { ...data.api, ...data.javascript.builtins } as Identifier
const globalObjects = ['window', 'self', 'globalThis']
const instances: Record<string, string> = { navigator: 'Navigator', document: 'Document', crypto: 'Crypto' }

/** A built script has no types, so a method is judged by its name: too new if no old object has one of that name. */
const newMembers = new Set<string>()
const oldMembers = new Set<string>()
for (const owner of Object.values(owners) as Identifier[]) {
  for (const name of Object.keys(owner)) {
    const member = part(owner, name)
    if (!tooNew(member)) oldMembers.add(name.replace(/_static$/, ''))
    // What few browsers have is not called by mistake, and its names are everyday words.
    else if (!member?.__compat?.status?.experimental && !member?.__compat?.status?.deprecated) newMembers.add(name)
  }
}

function* nodesOf(root: AnyNode) {
  const pending: unknown[] = [root]
  while (pending.length) {
    const next = pending.pop()
    if (!next || typeof next !== 'object') continue
    if ('type' in next) yield next as AnyNode
    for (const child of Object.values(next)) pending.push(child)
  }
}

const nameOf = (node: AnyNode) => (node.type === 'Identifier' ? node.name : '')
const memberOf = (node: AnyNode) => (node.type === 'MemberExpression' && !node.computed ? nameOf(node.property) : '')
const global = (name: string) => part(owners, name) ?? part(data.api.Window, name)

function lookUp(object: string, member: string) {
  if (globalObjects.includes(object)) return global(member)
  if (Object.hasOwn(instances, object)) return part(part(owners, instances[object]!), member)
  return part(part(owners, object), `${member}_static`) ?? part(part(owners, object), member)
}

/**
 * Lists, for each script, the APIs that it uses and one of the oldest browsers lacks. A call with `?.()` is guarded.
 * Newer syntax than those browsers know is an error.
 */
export function newInScripts(scripts: string[]) {
  const trees = scripts.map((script) => [...nodesOf(parse(script, { ecmaVersion: 2023, sourceType: 'module' }))])
  const own = new Set(
    trees.flat().map((node) => {
      if (node.type === 'AssignmentExpression') return memberOf(node.left)
      return 'key' in node ? nameOf(node.key) : ''
    }),
  )

  return trees.map((nodes) => {
    const found = new Set<string>()
    const guarded = new Set<AnyNode>()
    for (const node of nodes) {
      if (node.type === 'CallExpression' && node.optional) {
        guarded.add(node.callee)
      } else if (node.type === 'CallExpression' || node.type === 'NewExpression') {
        const [name, method] = [nameOf(node.callee), memberOf(node.callee)]
        // The minifier's own names are short.
        if (name.length > 3 && tooNew(global(name))) found.add(name)
        if (newMembers.has(method) && !oldMembers.has(method) && !own.has(method)) found.add(`.${method}()`)
      } else if (node.type === 'MemberExpression' && !guarded.has(node)) {
        const [object, member] = [nameOf(node.object), memberOf(node)]
        if (tooNew(lookUp(object, member))) found.add(`${object}.${member}`)
      }
    }
    return [...found]
  })
}
