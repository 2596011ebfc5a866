import { afterEach, expect, it, vi } from 'vitest'
import { send } from './transport'

afterEach(() => void vi.useRealTimers().unstubAllGlobals())

it('sends a command again, with its key, when the reply stops half way', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const keys: (string | null)[] = []
  vi.stubGlobal('fetch', async (_: string, { headers, signal }: { headers: Headers; signal: AbortSignal }) => {
    if (keys.push(headers.get('Idempotency-Key')) > 1) return new Response('{}')
    const start = (body: ReadableStreamDefaultController) => signal.addEventListener('abort', () => body.error())
    return new Response(new ReadableStream({ start }))
  })
  const reply = send(new Request('https://example.com/api/v1/sessions/a/prompts', { method: 'POST', body: '{}' }))
  await vi.waitFor(() => expect(keys).toHaveLength(1))
  await vi.advanceTimersByTimeAsync(11_000)
  expect(await (await reply).text()).toBe('{}')
  expect(keys).toEqual([expect.any(String), keys[0]])
})

it('keeps the key of an unanswered command for the next tap, and for no other command', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  let keys: (string | null)[] = []
  let down = false
  vi.stubGlobal('fetch', async (_: string, { headers }: { headers: Headers }) => {
    keys.push(headers.get('Idempotency-Key'))
    if (down) throw new TypeError('Failed to fetch')
    return new Response('{}')
  })
  async function tap(body: string, lost: boolean) {
    keys = []
    down = lost
    let ended = false
    const request = new Request('https://example.com/api/v1/schedules', { method: 'POST', body })
    void Promise.allSettled([send(request)]).then(() => (ended = true))
    await vi.waitFor(() => expect(ended).toBe(true), { interval: 100, timeout: 4000 })
    expect(keys).toEqual(Array(lost ? 3 : 1).fill(keys[0]))
    return keys[0]
  }

  const first = await tap('on', true)
  expect(await tap('on', false)).toBe(first)
  const second = await tap('on', true)
  expect(second).not.toBe(first)
  await tap('off', false)
  expect(await tap('on', false)).not.toBe(second)
}, 15_000)
