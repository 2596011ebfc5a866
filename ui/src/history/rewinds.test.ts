import { expect, it } from 'vitest'
import { dropsAny } from './rewinds'

const said = (seq: number, at = 'early') => ({ seq, at, kind: 'message' as const })

it('tells a rewind from a transcript that has only grown', () => {
  const shown = [said(10), said(20), said(30), { ...said(39), kind: 'turn_ended' as const }]
  expect(dropsAny([said(20), said(30), said(40)], shown)).toBe(false)
  expect(dropsAny([said(10), said(20), said(40)], shown)).toBe(true)
  expect(dropsAny([said(10), said(20), said(30, 'late')], shown)).toBe(true)
})
