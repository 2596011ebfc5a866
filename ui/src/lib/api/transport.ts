import { newKey } from './client'

const retryDelays = [300, 1200]
const slowestBytesPerMs = 10
const reuseWithin = 120_000

/** For each machine, its last command if that got no answer. Giving the same one again is a retry, not a new one. */
const unanswered = new Map<string, { command: string; key: string; at: number }>()

function keyFor(origin: string, command: string) {
  const last = unanswered.get(origin)
  return last?.command === command && Date.now() - last.at < reuseWithin ? last.key : newKey()
}

/** Sends a request over a link that may drop or hang, and again if no answer comes. A command counts once, by its key. */
export async function send(request: Request, token?: string): Promise<Response> {
  const headers = new Headers(request.headers)
  if (token) headers.set('Authorization', `Bearer ${token}`)
  if (request.method === 'GET') return persist(request, headers)

  const { origin } = new URL(request.url)
  const body = await request.arrayBuffer()
  // An upload or a recording is harmless to repeat, and too large to compare.
  const comparable = headers.get('Content-Type') !== 'application/octet-stream'
  const command = comparable ? `${request.method} ${request.url} ${new TextDecoder().decode(body)}` : newKey()
  const key = headers.get('Idempotency-Key') ?? keyFor(origin, command)
  headers.set('Idempotency-Key', key)
  unanswered.delete(origin)
  try {
    return await persist(request, headers, body)
  } catch (error) {
    unanswered.set(origin, { command, key, at: Date.now() })
    throw error
  }
}

async function persist({ url, method, signal }: Request, headers: Headers, body?: ArrayBuffer) {
  const quick = method === 'GET' || new URL(url).pathname.startsWith('/api/v1/sessions')
  const patience = (quick ? 10_000 : 180_000) + (body?.byteLength ?? 0) / slowestBytesPerMs

  for (let attempt = 0; ; attempt++) {
    const abort = new AbortController()
    const timer = setTimeout(() => abort.abort(), patience)
    signal.addEventListener('abort', () => abort.abort())
    try {
      signal.throwIfAborted()
      const response = await fetch(url, { method, headers, body, signal: abort.signal })
      // A command's reply counts once all of it is here, or a link that dies half way would hold the outbox for good.
      if (method !== 'GET') await response.clone().arrayBuffer()
      return response
    } catch (error) {
      const delay = retryDelays[attempt]
      const waitedLong = !quick && abort.signal.aborted
      if (delay === undefined || signal.aborted || waitedLong) throw error
      await new Promise((resolve) => setTimeout(resolve, delay))
    } finally {
      clearTimeout(timer)
    }
  }
}
