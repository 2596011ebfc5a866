import { newKey } from './client'

const retryDelays = [300, 1200]
const slowestBytesPerMs = 10

/**
 * Sends a request over a link that may drop or hang. A command gets an idempotency key, so reads and session commands
 * are sent again when no answer comes.
 */
export async function send(request: Request, token?: string): Promise<Response> {
  const { url, method } = request
  const headers = new Headers(request.headers)
  if (token) headers.set('Authorization', `Bearer ${token}`)
  if (method !== 'GET' && !headers.has('Idempotency-Key')) headers.set('Idempotency-Key', newKey())

  const body = method === 'GET' ? undefined : await request.arrayBuffer()
  const repeatable = method === 'GET' || new URL(url).pathname.startsWith('/api/v1/sessions')
  const patience = (repeatable ? 10_000 : 180_000) + (body?.byteLength ?? 0) / slowestBytesPerMs

  for (let attempt = 0; ; attempt++) {
    const abort = new AbortController()
    const timer = setTimeout(() => abort.abort(), patience)
    request.signal.addEventListener('abort', () => abort.abort())
    try {
      request.signal.throwIfAborted()
      const response = await fetch(url, { method, headers, body, signal: abort.signal })
      // A command's reply counts once all of it is here, or a link that dies half way would hold the outbox for good.
      if (repeatable && method !== 'GET') await response.clone().arrayBuffer()
      return response
    } catch (error) {
      const delay = retryDelays[attempt]
      if (!repeatable || delay === undefined || request.signal.aborted) throw error
      await new Promise((resolve) => setTimeout(resolve, delay))
    } finally {
      clearTimeout(timer)
    }
  }
}
