import type { DeltaFrame } from '$lib/api/types'
import { cache } from '$lib/storage/cache'
import type { Remote } from './remote'
import type { Log, Tail } from './transcript/log.svelte'
import type { Problem } from './wire'

const SAVE_MS = 1000

/**
 * Keeps a log current until the returned function is called. It always starts from the session's last turns, however
 * long it was away, and shows the copy from last time until those arrive.
 */
export function follow({ machine, id }: Remote, log: Log, error: (problem: Problem) => void): () => void {
  const key = `transcript:${machine.key}:${id}`
  let saving: ReturnType<typeof setTimeout> | undefined

  let deltas: DeltaFrame[] = []

  // Text is drawn once a frame, however fast it comes.
  function draw() {
    for (const delta of deltas) log.delta(delta)
    deltas = []
  }

  function save() {
    clearTimeout(saving)
    if (saving && machine.session(id)) void cache.set(key, log.tail)
    saving = undefined
  }

  void cache.get<Tail>(key).then((tail) => tail && !log.ready && log.reset(tail))
  const stop = machine.follow(id, {
    events({ reset, state, events = [] }) {
      draw()
      if (reset) log.reset({ epoch: machine.epoch, events })
      else log.append(events)
      if (state) log.current = true
      saving ??= setTimeout(save, SAVE_MS)
      // People leave once they have the answer, and WebKit drops what a page stores as it is left.
      if (events.some(({ kind }) => kind === 'turn_ended')) save()
    },
    delta(frame) {
      if (deltas.push(frame) === 1) requestAnimationFrame(draw)
    },
    output: (frame) => log.output(frame),
    restart: () => (log.current = false),
    error,
  })
  document.addEventListener('visibilitychange', save)

  return () => {
    stop()
    save()
    document.removeEventListener('visibilitychange', save)
  }
}
