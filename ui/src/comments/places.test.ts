import { expect, test } from 'vitest'
import { placeOf, type LineComment } from './places'

const text = ' ten\n+new\n eleven\n-twelve\n-thirteen\r\n+other\n fourteen\n'
const diff = { files: [{ path: 'a.go', hunks: [{ old_start: 10, old_lines: 5, text }] }] }

test('a comment on removed lines is drawn on the old side only in a scope that has them there', () => {
  const comment = { path: 'a.go', old_line: 13, end_line: 23, quote: ['twelve', 'thirteen'] } as LineComment
  expect(placeOf(comment, diff)).toEqual({ path: 'a.go', side: 'old', line: 13 })
  expect(placeOf({ ...comment, old_line: 12 }, diff)).toEqual({ path: 'a.go', side: 'new', line: 23 })
})
