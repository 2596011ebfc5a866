import { call } from '$lib/api/client'
import type { Schemas, Session } from '$lib/api/types'
import type { Machine } from '$lib/machine/machine.svelte'
import { perKey, Resource } from '$lib/machine/resource.svelte'

type Digest = Schemas['Digest']

/** A burst of turns costs one request in this time. */
const REST_MS = 300

const digestsOf = perKey((machine, which) => {
  const params = { query: { archived: which === 'archived' } }
  function follow(refresh: () => void) {
    let timer: ReturnType<typeof setTimeout> | undefined
    const soon = () => (timer ??= setTimeout(() => ((timer = undefined), refresh()), REST_MS))
    const stops = ['digests', 'ship', 'worktrees'].map((topic) => machine.onChanged(topic, soon))
    return () => (clearTimeout(timer), stops.forEach((stop) => stop()))
  }
  const load = async () => (await call(machine.api.GET('/api/v1/digests', { params }))).digests
  return new Resource(load, follow, `digests:${machine.key}:${which}`)
})

export const digestOf = (machine: Machine, { id, archived }: Session): Digest | undefined =>
  digestsOf(machine, archived ? 'archived' : 'current').value?.[id]

export interface Mark {
  text: string
  tone?: 'ok' | 'danger' | 'attention'
}

/** What became of the work, in a word or two each: its check, then where it has got to. */
export function marksOf({ check, stage, pull, closed, checks }: Digest): Mark[] {
  const number = pull ? `#${pull} ` : ''
  if (stage === 'merged') return [{ text: `${number}Merged`, tone: 'ok' }]
  if (stage === 'discarded') return [{ text: 'Discarded' }]
  if (stage === 'conflicted') return [{ text: `${number}Conflicts`, tone: 'danger' }]
  if (closed) return [{ text: `${number}Closed`, tone: 'attention' }]
  const tones = { passed: 'ok', failed: 'danger', pending: 'attention', running: 'attention' } as const
  const marks: Mark[] = []
  if (check && check !== 'stale' && (!pull || stage !== 'pushed'))
    marks.push({ text: `Check ${check}`, tone: tones[check] })
  if (pull)
    marks.push({
      text: number + (checks === 'pending' ? 'running' : (checks ?? 'open')),
      tone: checks && tones[checks],
    })
  else if (stage === 'pushed' || stage === 'committed')
    marks.push({ text: stage === 'pushed' ? 'Pushed' : 'Committed' })
  return marks
}
