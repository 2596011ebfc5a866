import { expect, test } from 'vitest'
import feature from './feature'
import { Printout, textOf } from './printout'
import { report, straighten } from './words'

const encode = (text: string) => new TextEncoder().encode(text)

function print(text: string, head = 0, tail = 100) {
  const printout = new Printout(head, tail)
  printout.write(encode(text))
  return printout
}

const texts = ({ lines }: Printout) => lines.map((line) => (line.gap ? '…' : textOf(line)))

test.each([
  ['one\r\ntwo\n\n', ['one', 'two']],
  ['10%\r100%\n', ['100%']],
  ['a long line\rshort\x1b[K', ['short']],
  ['abc\rx', ['xbc']],
  ['a: wait\nb: wait\n\x1b[2A\x1b[2Ka: done\n\x1b[Jb: done\n', ['a: done', 'b: done']],
  ['|\b/\b-', ['-']],
  ['\x1b]0;title\x07\x1b]8;;x\x1b\\link\x1b]8;;\x1b\\\x1b[?25l\x1b(B\x07\x00', ['link']],
  ['first\n\x1b[2J\x1b[Hsecond', ['first', 'second']],
])('%j reads as %j', (output, lines) => expect(texts(print(output))).toEqual(lines))

test.each([
  ['1;31', 'red bold'],
  ['92', 'green'],
  ['38;5;196;4', 'red underline'],
  ['38;2;0;200;220', 'cyan'],
  ['38:2::200:0:200', 'magenta'],
  ['30;42', 'green filled'],
  ['31;0', ''],
])('the code %s is %j', (code, name) => expect(print(`\x1b[${code}mx`).lines[0]?.runs[0]?.class).toBe(name))

test('output may be cut at any byte', () => {
  const output = 'é \x1b[32m✓ passed\x1b[0m\x1b]0;title\x1b\\ 😀\nnext'
  const printout = new Printout(0, 100)
  for (const byte of encode(output)) printout.write(Uint8Array.of(byte))
  expect(printout.lines).toEqual(print(output).lines)
  expect(texts(printout)).toEqual(['é ✓ passed 😀', 'next'])
})

test('long output keeps its beginning and its end', () => {
  const printout = print('1\n2\n3\n4\n5\n6\n', 2, 3)
  printout.write(encode('7\n8'))
  expect(texts(printout)).toEqual(['1', '2', '…', '6', '7', '8'])
  expect(print('x'.repeat(1e6)).lines).toHaveLength(101)
})

test('the agent is told of the ends of the output, in a fence that it cannot close', () => {
  const command = { id: 'a', command: 'make', dir: '/', turn: 0, started_at: '' }
  const lines = Array.from({ length: 1000 }, (_, i) => `\x1b[31mline ${i}`)
  const prompt = report(command, print(['```', ...lines].join('\n'), 0, 2000).lines)
  expect(prompt).toContain('It is still running. Its output:\n\n````\n```\nline 0\n')
  expect(prompt).toContain('line 38\n[…]\nline 800\n')
  expect(prompt.endsWith('line 999\n````')).toBe(true)
})

test('what counts as a command, and how a phone spells it', () => {
  const typed = ['!ls', ' ! ls', '![ -f x ] && ls', '![shot](a.png)', 'Go!', '\\!ls']
  expect(typed.filter(feature.shortcut.matches)).toEqual(typed.slice(0, 3))
  expect(straighten('git commit —amend -m “it’s a—b”')).toBe(`git commit --amend -m "it's a—b"`)
})
