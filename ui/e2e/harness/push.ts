import { expect, type Page } from '@playwright/test'
import { serve } from './programs.ts'

/** A push that the service has accepted, with its body decrypted. */
export interface Push {
  Body: string
  At: string
  Notification: { Title: string; Navigate: string }
}

export interface Shown {
  title: string
  body: string
  link: string
  actions: string[]
}

/**
 * Gives a page's browser a push service. Chromium subscribes only with Google's, so PushManager is replaced; all from
 * the service worker's push event on is real. Call it before the page opens the app at `origin`.
 */
export async function pushFor(page: Page, origin: string) {
  const service = await serve<{ url: string }>('push/pushtest/cmd/pushservice')
  const context = page.context()
  context.on('close', () => void service.stop())
  const control = (method: string, path: string, query: Record<string, string>) =>
    fetch(`${service.url}${path}?${new URLSearchParams(query)}`, { method })

  const endpoints: string[] = []
  const refuse = (status: number, reason = '', endpoint = endpoints.at(-1)!) =>
    control('POST', '/refuse', { endpoint, status: String(status), reason })
  await context.grantPermissions(['notifications'], { origin })
  await context.exposeFunction('subscribeAtService', async (key: string) => {
    const subscription = await (await control('POST', '/subscribe', { key })).json()
    endpoints.push(subscription.endpoint)
    return subscription
  })
  await context.exposeFunction('unsubscribeAtService', async (endpoint: string) => {
    await refuse(410, 'Unregistered', endpoint)
  })
  await context.addInitScript(replacePushManager)

  const devtools = await context.newCDPSession(page)
  let registrationId = ''
  devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations }) => {
    registrationId = registrations.find(({ scopeURL }) => scopeURL === origin + '/')?.registrationId ?? registrationId
  })
  await devtools.send('ServiceWorker.enable')

  const received = async (): Promise<Push[]> =>
    (await control('GET', '/messages', { endpoint: endpoints.at(-1)! })).json()
  const worker = () => context.serviceWorkers().findLast((worker) => worker.url().startsWith(origin))!

  return {
    /** Of every subscription so far. */
    endpoints,
    /** Makes the service refuse the present subscription; status 0 ends that. */
    refuse,
    received,

    /** Waits for a push whose body has a text. */
    async next(text: string) {
      const find = async () => (await received()).findLast(({ Body }) => Body.includes(text))
      await expect.poll(find, { intervals: [50], message: `a push with ${text}` }).toBeDefined()
      return (await find())!
    },

    /**
     * Hands a body to the service worker, as the browser does, and waits until the worker is done with it: Chromium
     * forgets a notification if the list is read while it is being shown.
     */
    async deliver(data: string) {
      const handled = await page.evaluateHandle(async () => {
        await navigator.serviceWorker.ready
        const state = { done: false }
        navigator.serviceWorker.addEventListener('message', ({ data }) => (state.done ||= data.type === 'pushed'))
        return state
      })
      await expect.poll(() => registrationId).not.toBe('')
      await devtools.send('ServiceWorker.deliverPushMessage', { origin, registrationId, data })
      await expect.poll(() => handled.evaluate(({ done }) => done), { intervals: [50] }).toBe(true)
    },

    shown: (): Promise<Shown[]> =>
      worker().evaluate(`registration.getNotifications().then((all) =>
      all.map(({ title, body, data, actions }) => ({ title, body, link: data?.link, actions: actions.map((a) => a.title) })))`),

    /** Taps the notification with a link, or one of its buttons. Only a real tap may focus a window. */
    tap: (link: string, action = '') =>
      worker().evaluate(`registration.getNotifications().then((all) => {
      const notification = all.find(({ data }) => data?.link === ${JSON.stringify(link)})
      const event = new NotificationEvent('notificationclick', { notification, action: ${JSON.stringify(action)} })
      let work
      event.waitUntil = (promise) => (work = promise)
      dispatchEvent(event)
      return work.catch((error) => { if (error.name !== 'InvalidAccessError') throw error })
    })`),

    /** The count that the page last put on the app's icon. */
    badge: () => page.evaluate(() => Number(sessionStorage.getItem('test:badge'))),
  }
}

function replacePushManager() {
  if (!('PushManager' in window)) return
  const service = window as unknown as Record<'subscribeAtService' | 'unsubscribeAtService', (text: string) => unknown>
  const current = () => {
    const stored = JSON.parse(localStorage.getItem('test:subscription') ?? 'null')
    if (!stored) return null
    const key = atob(stored.vapid.public.replaceAll('-', '+').replaceAll('_', '/'))
    return {
      endpoint: stored.endpoint,
      options: { applicationServerKey: Uint8Array.from(key, (c) => c.charCodeAt(0)).buffer },
      toJSON: () => stored,
      async unsubscribe() {
        localStorage.removeItem('test:subscription')
        await service.unsubscribeAtService(stored.endpoint)
      },
    } as unknown as PushSubscription
  }
  PushManager.prototype.getSubscription = async () => current()
  PushManager.prototype.subscribe = async (options) => {
    if (current()) throw new DOMException('A subscription with another key exists.', 'InvalidStateError')
    const subscription = await service.subscribeAtService(options!.applicationServerKey as string)
    localStorage.setItem('test:subscription', JSON.stringify(subscription))
    return current()!
  }
  navigator.setAppBadge = async (count) => sessionStorage.setItem('test:badge', String(count))
}

/** Hides or shows the page, which Playwright otherwise keeps visible. Its sockets stay open. */
export function setHidden(page: Page, hidden: boolean) {
  return page.evaluate((hidden) => {
    Object.defineProperty(document, 'hidden', { value: hidden, configurable: true })
    Object.defineProperty(document, 'visibilityState', { value: hidden ? 'hidden' : 'visible', configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
  }, hidden)
}
