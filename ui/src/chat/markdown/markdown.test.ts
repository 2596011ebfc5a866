import { Lexer } from 'marked'
import { describe, expect, it, vi } from 'vitest'
import { BlockStream, lex } from './blocks'
import { highlighterFor } from './highlight'
import { localPath, safeLink } from './links'

const SAMPLE = `# Title\n\nOne\nline\n===\n\n1. a\n\n2. b\n   - c\n\n3. d\n\n\`\`\`go\nx\n\n# no\n\ny\n\`\`\`\n| a | b |\n|---|---|\n| 1 | 2 |\n\n> q\nlazy\n\n    code\n\n    more\n\n---\n**end**\r\nreally`

describe('BlockStream', () => {
  it.each([1, 2, 7, 31])('gives the blocks of the whole text at every point, in steps of %i', (step) => {
    const stream = new BlockStream()
    const shape = (blocks: ReturnType<typeof lex>) =>
      blocks.filter((b) => b.type !== 'space').map((b) => [b.type, b.raw.trim()])
    for (let end = step; end < SAMPLE.length + step; end += step) {
      expect(shape(stream.read(SAMPLE.slice(0, end)))).toEqual(shape(lex(SAMPLE.slice(0, end))))
    }
  })

  it('reads only the last blocks again', () => {
    const stream = new BlockStream()
    const text = 'A paragraph.\n\n'.repeat(500)
    const [first] = stream.read(text)
    const spy = vi.spyOn(Lexer, 'lex')
    expect(stream.read(text + 'More')[0]).toBe(first)
    expect(spy.mock.calls.map(([source]) => source)).toEqual(['A paragraph.\n\nA paragraph.\n\nMore'])
    spy.mockRestore()
  })

  it('starts afresh when the text is replaced', () => {
    const stream = new BlockStream()
    stream.read('a\n\nb\n\nc\n\nd')
    expect(stream.read('z')).toEqual(lex('z'))
  })
})

describe('links', () => {
  it.each([
    'javascript:alert(1)',
    ' JaVa\tScript:x',
    'data:text/html,x',
    '/api/v1/sessions',
    '//example.com',
    'main.go',
  ])('does not link %s', (href) => {
    expect(safeLink(href)).toBeUndefined()
  })

  it('links the web', () => {
    expect(safeLink('https://example.com/a?b')).toBe('https://example.com/a?b')
  })

  it('takes only files as images', () => {
    const sources = [
      'https://example.com/a.png',
      '//example.com/a.png',
      'data:image/png,x',
      'out/a%20b.png',
      'file:///p/100%.png',
    ]
    expect(sources.map(localPath)).toEqual([undefined, undefined, undefined, 'out/a b.png', '/p/100%.png'])
  })
})

describe('highlight', () => {
  it('gives back every character, markup included', async () => {
    const code = `const a = "<span class=\\"x\\">&amp;</span>" + '\${b}'; // <b>`
    const spans = (await highlighterFor('js'))!(code)
    expect(spans.map((span) => span.text).join('')).toBe(code)
    expect(spans[0]).toEqual({ text: 'const', scope: 'keyword' })
  })

  it('loads a language by any of its names, and has none for an unknown one', async () => {
    expect((await highlighterFor('toml'))!('[a]')).toEqual([{ text: '[a]', scope: 'section' }])
    expect(await highlighterFor('constructor')).toBeUndefined()
  })
})
