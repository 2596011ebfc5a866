import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'
import * as paths from '../../src/lib/paths.ts'
import { repository } from './programs.ts'

export interface Screen {
  feature: string
  pattern: string
}

/** Every feature's `screens`. They are read from the source, since a feature.ts runs only in a browser. */
export function declaredScreens() {
  const source = join(repository, 'ui/src')
  const screens: Screen[] = []
  for (const feature of readdirSync(source)) {
    const file = join(source, feature, 'feature.ts')
    if (!existsSync(file)) continue
    const visit = (node: ts.Node) => {
      if (ts.isObjectLiteralElement(node) && node.name?.getText() === 'screens') {
        screens.push(...patternsIn(node).map((pattern) => ({ feature, pattern })))
      } else {
        node.forEachChild(visit)
      }
    }
    visit(ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true))
  }
  return screens
}

function patternsIn(screens: ts.Node) {
  const unreadable = new Error(
    `${screens.getSourceFile().fileName}: write screens as an object whose keys are strings, or names from $lib/paths.`,
  )
  if (!ts.isPropertyAssignment(screens) || !ts.isObjectLiteralExpression(screens.initializer)) throw unreadable
  return screens.initializer.properties.map(({ name }) => {
    if (name && ts.isStringLiteral(name)) return name.text
    const named: unknown = name && ts.isComputedPropertyName(name) && Reflect.get(paths, name.expression.getText())
    if (typeof named !== 'string') throw unreadable
    return named
  })
}
