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
