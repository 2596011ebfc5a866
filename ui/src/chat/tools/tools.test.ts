import { expect, it } from 'vitest'
import { asOnTerminal, revealHidden, stripTerminalCodes } from './hidden'
import { parsePatch } from './patch'

it('names invisible and direction-changing characters', () => {
  const codes = revealHidden('rm\u202e\u200b\u00a0\r\u001b\u3164\u{e0041}\ufe0f x').flatMap((run) => run.code ?? [])
  expect(codes).toEqual(['U+202E', 'U+200B', 'U+00A0', 'U+000D', 'U+001B', 'U+3164', 'U+E0041', 'U+FE0F'])
})

it('shows the last state of a line that was drawn over', () => {
  expect(asOnTerminal('start\r\n10%\r\u001b[32m90%\r')).toBe('start\n90%')
})

it('leaves ordinary text of any script alone', () => {
  const text = 'echo "héllo 世界 שלום 🙂"\n\tls'
  expect(revealHidden(text)).toEqual([{ text }])
})

it('drops terminal colours from output', () => {
  expect(stripTerminalCodes('\u001b[1;31mFAIL\u001b[0m\t[1m]\n')).toBe('FAIL\t[1m]\n')
})

it('numbers the lines of a patch and hides none', () => {
  expect(parsePatch('@@ -3,2 +3,2 @@\n a\n--- b\n+@@ c\n@@ -9 +20 @@\n+d\n\\ No newline\n')).toEqual([
    { type: 'context', text: 'a', number: 3 },
    { type: 'removed', text: '-- b', number: 4 },
    { type: 'added', text: '@@ c', number: 4 },
    { type: 'gap', text: '' },
    { type: 'added', text: 'd', number: 20 },
    { type: 'note', text: '\\ No newline' },
  ])
})
