import type { Schemas } from '$lib/api/types'
import type { Place } from '../changes/seam'

export type LineComment = Schemas['LineComment']

type Hunk = Pick<Schemas['DiffHunk'], 'old_start' | 'old_lines' | 'text'>
interface Diff {
  files: { path: string; hunks?: Hunk[] | null }[] | null
}

function removedLine(diff: Diff | undefined, path: string, line: number) {
  const hunks = diff?.files?.find((file) => file.path === path)?.hunks
  const hunk = hunks?.find(({ old_start, old_lines }) => old_start <= line && line < old_start + old_lines)
  if (!hunk) return undefined
  const row = hunk.text.split('\n').filter((row) => /^[- ]/.test(row))[line - hunk.old_start]
  return row?.startsWith('-') ? row.slice(1).replace(/\r$/, '') : undefined
}

/** The line under which a comment is drawn. The old side's numbers differ from one scope to the next. */
export function placeOf(comment: LineComment, diff: Diff | undefined): Place {
  const { path, old_line, end_line, quote } = comment
  if (old_line && removedLine(diff, path, old_line) === quote?.at(-1)) return { path, side: 'old', line: old_line }
  return { path, side: 'new', line: end_line }
}

export function cited({ path, line, end_line }: LineComment) {
  return end_line > line ? `${path}:${line}-${end_line}` : `${path}:${line}`
}

/** Where a comment stands, in a few words. */
export function standing({ state, lines, file_changed }: LineComment) {
  if (state === 'queued') return 'Queued'
  if (state === 'withdrawn') return 'Not sent: taken off the queue'
  const fate = { same: '', changed: 'lines changed', gone: 'file removed', unknown: 'file not readable' }[lines]
  if (state === 'draft') return fate ? `Draft · ${fate}` : 'Draft'
  return `Sent · ${fate || (file_changed ? 'file changed, but not these lines' : 'lines unchanged')}`
}

export const counted = (count: number) => (count === 1 ? '1 comment' : `${count} comments`)
