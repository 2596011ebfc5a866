import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { oldest } from '../build/browsers.ts'
import { allowed } from './allowed.ts'
import { newInScripts } from './scripts.ts'
import { newInStyles } from './styles.ts'

const dist = fileURLToPath(new URL('../dist', import.meta.url))
const built = (ending: string) =>
  readdirSync(dist, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith(`${ending}.gz`))
const read = (name: string) => gunzipSync(readFileSync(join(dist, name))).toString()

test(`the app, its worker and the guest page need no more than iOS ${oldest.ios} and Chrome ${oldest.chrome}`, () => {
  const [scripts, styles] = [built('.js'), built('.css')]
  expect(scripts).toEqual(expect.arrayContaining(['sw.js.gz', expect.stringMatching(/^guest\//)]))
  const uses = [...newInScripts(scripts.map(read)), ...styles.map(read).map(newInStyles)]
  const refused = [...scripts, ...styles].flatMap((file, at) =>
    uses[at]!.filter((use) => !allowed[use]).map((use) => `${use} in ${file}`),
  )
  expect(refused, 'Do without these, or guard them and say how in compat/allowed.ts').toEqual([])
})

test('the manual states those versions', () => {
  const manual = readFileSync(new URL('../../docs/reference/app.md', import.meta.url), 'utf8')
  expect(manual).toContain(`iOS ${oldest.ios} or later`)
  expect(manual).toContain(`Chrome ${oldest.chrome} or later`)
})

test('the check tells what is too new from what is old or guarded', () => {
  const scripts = [
    'URL.canParse(a)',
    'a.showPopover()',
    'Promise.withResolvers()',
    'requestIdleCallback(a)',
    'a.showPopover?.(); b.at(-1); structuredClone(c); Object.hasOwn(a, b)',
  ]
  expect(newInScripts(scripts).map((uses) => uses.length > 0)).toEqual([true, true, true, true, false])
  expect(newInStyles('a:popover-open{field-sizing:content;color:light-dark(red,tan)}@starting-style{}')).toEqual([
    ':popover-open',
    'field-sizing',
    'light-dark()',
    '@starting-style',
  ])
  expect(newInStyles('a:has(b){height:1dvh}@supports (field-sizing:content){a{field-sizing:content}}')).toEqual([])
})
