import type { Problem } from './types'

/** A request that was refused, or never answered (status 0). */
export class Failure extends Error {
  constructor(
    readonly problem: Problem,
    readonly status = 0,
  ) {
    super(problem.detail)
  }

  /** The same request may succeed later, and may have been carried out already. */
  get passing() {
    return [0, 401, 502, 503, 504].includes(this.status)
  }
}

export function unreachable() {
  return new Failure({
    code: 'unreachable',
    detail: 'The machine did not answer.',
    remedy: 'Check that it is awake and that this device is connected to Tailscale, then try again.',
  })
}

export function refusal(status: number, body: unknown) {
  if (body && typeof body === 'object' && 'code' in body && 'detail' in body)
    return new Failure(body as Problem, status)
  return new Failure({ code: 'failed', detail: `The machine answered with status ${status}.` }, status)
}

/** Gives a request's data, or throws a Failure. */
export async function call<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request.catch(() => Promise.reject(unreachable()))
  if (!response.ok) throw refusal(response.status, error)
  return data as T
}

/** Words anything that was thrown. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Failure) return error.problem
  return { code: 'failed', detail: error instanceof Error ? error.message : String(error) }
}

/** An idempotency key. crypto.randomUUID is missing on a tailnet without HTTPS. */
export function newKey() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(16).padStart(8, '0')).join('')
}
