import { Failure } from '$lib/api/client'
import type { Schemas } from '$lib/api/types'
import { onLAN } from '../lan/here'

type KeyPair = Schemas['KeyPair']

const patience = 20_000

const apple = () =>
  /iPhone|iPad/.test(navigator.userAgent) || (/Mac/.test(navigator.userAgent) && navigator.maxTouchPoints > 1)

/** What keeps this browser from getting notifications, if anything. */
export function obstacle(): 'lan' | 'insecure' | 'not_installed' | 'unsupported' | 'denied' | undefined {
  if (onLAN) return 'lan'
  if (!isSecureContext) return 'insecure'
  if (!('PushManager' in window && 'Notification' in window && navigator.serviceWorker)) {
    return apple() && !matchMedia('(display-mode: standalone)').matches ? 'not_installed' : 'unsupported'
  }
  return Notification.permission === 'denied' ? 'denied' : undefined
}

/** Such as "Chrome on Android". */
export function deviceName() {
  const first = (names: Record<string, RegExp>) =>
    Object.keys(names).find((name) => names[name]!.test(navigator.userAgent))
  if (apple()) return /iPhone/.test(navigator.userAgent) ? 'iPhone' : 'iPad'
  const browser = first({ Edge: /Edg/, Firefox: /Firefox/, Chrome: /Chrom/, Safari: /Safari/ }) ?? 'Browser'
  const system = first({ Android: /Android/, Mac: /Mac/, Windows: /Windows/, ChromeOS: /CrOS/, Linux: /Linux/ })
  return system ? `${browser} on ${system}` : browser
}

function base64url(bytes: ArrayBuffer) {
  const text = btoa(String.fromCharCode(...new Uint8Array(bytes)))
  return text.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')
}

export async function newKeyPair(): Promise<KeyPair> {
  const pair = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, ['sign'])
  const { d } = await crypto.subtle.exportKey('jwk', pair.privateKey)
  return { public: base64url(await crypto.subtle.exportKey('raw', pair.publicKey)), private: d! }
}

/** The browser's subscription for a key. One for another key, or with an endpoint that has expired, is replaced. */
export function subscribe(keys: KeyPair, expired?: string) {
  return inTime(async () => {
    const { pushManager } = await navigator.serviceWorker.ready
    let subscription = await pushManager.getSubscription()
    const key = subscription?.options.applicationServerKey
    if (subscription && (!key || base64url(key) !== keys.public || subscription.endpoint === expired)) {
      await subscription.unsubscribe()
      subscription = null
    }
    subscription ??= await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: keys.public })
    const { p256dh = '', auth = '' } = subscription.toJSON().keys ?? {}
    return { endpoint: subscription.endpoint, keys: { p256dh, auth } }
  })
}

export async function unsubscribe() {
  const registration = await navigator.serviceWorker.getRegistration()
  await (await registration?.pushManager.getSubscription())?.unsubscribe()
}

// A browser that cannot reach its push service may never answer.
function inTime<T>(work: () => Promise<T>) {
  const failure = (detail: string) =>
    new Failure({ code: 'not_subscribed', detail, remedy: 'Check that this device is on the internet, and try again.' })
  return new Promise<T>((resolve, reject) => {
    const timer = setTimeout(() => reject(failure('This browser’s push service did not answer.')), patience)
    work()
      .then(resolve, (error: Error) => reject(failure(`This browser could not subscribe: ${error.message}`)))
      .finally(() => clearTimeout(timer))
  })
}
