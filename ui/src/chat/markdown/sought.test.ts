import { expect, it } from 'vitest'
import { splitAt } from './sought'

it.each([
  ['Concatenate the cat. Cat!', 'cat', ['Concatenate the ', 'cat', '. ', 'Cat', '!']],
  ['the menu, the café  menu', 'Café menu', ['the menu, the ', 'café  menu', '']],
  ['call read_file(a)', 'read_file', ['call ', 'read_file', '(a)']],
  ['a.*b', '.*', ['a.*b']],
])('finds whole words in %j', (text, words, parts) => expect(splitAt(text, words)).toEqual(parts))
