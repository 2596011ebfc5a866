import { expect, test } from 'vitest'
import { citationOf, linkedFile, splitAtPaths } from './citations'

const found = (text: string) => {
  const pieces = splitAtPaths(text, ['/home/me/app'])
  expect(pieces.map(({ text }) => text).join('')).toBe(text)
  return pieces.flatMap(({ cites }) => (cites ? [cites.path, cites.line, cites.last].filter(Boolean).join(' ') : []))
}

test.each([
  ['See flag.go:486, and README.md.', ['flag.go 486', 'README.md']],
  ['./cmd/main.go:12:5: undefined', ['./cmd/main.go 12']],
  ['src/a.ts(3,14): error; src/b.ts#L4-L9', ['src/a.ts 3', 'src/b.ts 4 9']],
  ['File "/home/me/app/é.py", line 7, in f', ['/home/me/app/é.py 7']],
  ['at f (file:///home/me/app/a.mjs:1:2)', ['/home/me/app/a.mjs 1']],
  ['the Makefile, .gitignore, docs/ and bin/run:3', ['Makefile', '.gitignore', 'docs/', 'bin/run 3']],
  ['Read @notes.md', ['notes.md']],
  ['/usr/lib/go/flag.go:1 /home/me/application/a.go', []],
  ['https://example.com/a.html:80 example.com:443 localhost:3000 12:30 1/2 v1.2.3 go test ./...', []],
  ['e.g. fmt.Println, Node.js, console.log, res.json(), and/or origin/main, *.go </div>', []],
])('the paths in %s', (text, paths) => expect(found(text)).toEqual(paths))

test('a link names a file only if it has no scheme', () => {
  expect(linkedFile('flag.go:486')).toEqual({ path: 'flag.go', line: 486 })
  expect(linkedFile('../my%20notes.md#top', 'docs')).toEqual({ path: 'docs/../my notes.md' })
  for (const href of ['javascript:alert(1)', '//example.com/a.go', '#top', 'https://example.com:443'])
    expect(linkedFile(href)).toBeUndefined()
  expect(citationOf('my file.txt:3-4')).toEqual({ path: 'my file.txt', line: 3, last: 4 })
})
