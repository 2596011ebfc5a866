import { expect, test } from 'vitest'
import { piecesOf } from './pieces'
import { linesBetween, rowsOf, type DiffFile, type Line } from './rows'
import { changedParts } from './words'

const file: DiffFile = {
  path: 'a.js',
  change: 'modify',
  kind: 'text',
  version: '',
  current: true,
  added: 2,
  removed: 2,
  lines: 12,
  crlf: true,
  hunks: [
    { old_start: 3, old_lines: 2, new_start: 3, new_lines: 2, text: ' c\r\n-let tax = 19\r\n+let tax = 20\r\n' },
    { old_start: 9, old_lines: 1, new_start: 9, new_lines: 1, text: '-i\r\n+I\r\n' },
  ],
}
const content = [...'abcdefghijkl']
const keys = (rows: { key: string }[]) => rows.map(({ key }) => key).join(' ')

test('context fills the gaps between hunks, and a selection stops at what is hidden', () => {
  const folded = rowsOf(file)
  expect(keys(folded)).toBe('hunk:0 new:3 old:4 new:4 hunk:1 old:9 new:9 gap:10')
  expect(folded.filter((row) => row.type === 'gap').map(({ hidden }) => hidden?.join())).toEqual([
    '1,2',
    '5,8',
    '10,12',
  ])
  expect(keys(linesBetween(folded, 'new:9', 'new:3'))).toBe('old:9 new:9')

  const open = rowsOf(file, content, [[6, 10] as const, [4, 7] as const])
  expect(keys(linesBetween(open, 'new:4', 'new:10'))).toBe('new:4 new:5 new:6 new:7 new:8 old:9 new:9 new:10')
  expect(open.at(-1)).toMatchObject({ hidden: [11, 12] })
})

test('changed words cut across colours', () => {
  const line = rowsOf(file)[3] as Line
  const pieces = piecesOf(line, (code) => [{ text: code, scope: 'string' }])
  expect(pieces).toEqual([
    { text: 'let tax = ', scope: 'string', changed: false },
    { text: '20', scope: 'string', changed: true },
  ])
  expect(changedParts('return total(a, b)', 'return sum(a)')).toEqual([
    [7, 12],
    [14, 17],
  ])
  expect(changedParts('something else entirely', 'x = 1')).toEqual([])
})
