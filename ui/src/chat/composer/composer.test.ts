import { describe, expect, it } from 'vitest'
import { complete, matching, triggerAt } from './completion'
import { sends } from './keys'
import { fit } from './picture'

describe('completion', () => {
  it.each([
    ['/com', '/'],
    ['  /com', '/'],
    ['see @src/ma', '@'],
    ['look in /usr', undefined],
    ['me@example.com', undefined],
    ['/compact now', undefined],
  ])('finds in %j the trigger %s', (text, sign) => {
    expect(triggerAt(text, text.length)?.sign).toBe(sign)
  })

  it.each([
    ['src/main.go', 'see @src/main.go now'],
    ['my notes.md', 'see @"my notes.md" now'],
    ['src/', 'see @src/ now'],
  ])('replaces the whole word with %s', (choice, want) => {
    const trigger = triggerAt('see @mai now', 6)
    expect(trigger && complete('see @mai now', trigger, choice).text).toBe(want)
  })

  it('ranks a prefix first, in any letter case', () => {
    const names = [{ name: 'recompute' }, { name: 'clear' }, { name: 'compact' }]
    expect(matching(names, 'COM')).toEqual([{ name: 'compact' }, { name: 'recompute' }])
  })
})

describe('Enter', () => {
  const enter = {
    key: 'Enter',
    keyCode: 13,
    isComposing: false,
    shiftKey: false,
    ctrlKey: false,
    metaKey: false,
    altKey: false,
  }

  it('never sends for an input method', () => {
    expect(sends({ ...enter, isComposing: true }, false)).toBe(false)
    expect(sends({ ...enter, keyCode: 229 }, false)).toBe(false)
  })

  it('sends on a laptop, and on a phone only with a modifier', () => {
    expect([sends(enter, false), sends({ ...enter, shiftKey: true }, false)]).toEqual([true, false])
    expect([sends(enter, true), sends({ ...enter, metaKey: true }, true)]).toEqual([false, true])
  })
})

it('scales a picture down and never up', () => {
  expect([fit(4032, 3024), fit(100, 50), fit(1, 9000)]).toEqual([
    { width: 1568, height: 1176 },
    { width: 100, height: 50 },
    { width: 1, height: 1568 },
  ])
})
