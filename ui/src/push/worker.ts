// Inlined, since a notification waits for its pictures and the machine that serves them may be off.
import emblem from '../../public/icons/badge.png?inline'
import icon from '../../public/icons/192.png?inline'
import { askIn, askKey, badge, inTurn, type WorkerMessage } from './shared'
import { answer, detailsOf } from './worker/ask'
import { noticeIn, type Notice } from './worker/notice'

declare const self: ServiceWorkerGlobalScope

self.addEventListener('push', (event) => event.waitUntil(pushed(event)))
self.addEventListener('notificationclick', (event) => event.waitUntil(clicked(event)))

// Every push is shown, whatever it holds and whoever is looking: iOS ends the subscription of a worker that skips one.
async function pushed(event: PushEvent) {
  const notice = noticeIn(event, self.location.origin)
  const address = askIn(notice.link)
  const details = address && (await detailsOf(address).catch(() => undefined))
  await show({ ...notice, ...details }).catch(() => self.registration.showNotification(notice.title))
  if (address) await badge.change((asks) => [...asks, askKey(address)])
  for (const page of await pages()) page.postMessage({ type: 'pushed' } satisfies WorkerMessage)
}

function show({ title, link, command, ...options }: Notice) {
  const again = options.tag ? { renotify: true } : {}
  const pictures = { icon, badge: emblem }
  const all = { ...options, ...again, ...pictures, data: { link, command } }
  return inTurn(() => self.registration.showNotification(title, all))
}

async function clicked({ notification, action }: NotificationEvent) {
  notification.close()
  const { link = self.location.origin, command } = (notification.data ?? {}) as Partial<Notice>
  const address = askIn(link)
  if (!address || (action !== 'allow' && action !== 'deny')) return open(link)
  const trouble = await answer(address, action === 'allow', command)
  if (trouble) await show({ title: trouble.title, link, tag: notification.tag })
  if (!trouble?.open) await badge.change((asks) => asks.filter((key) => key !== askKey(address)))
}

const pages = () => self.clients.matchAll({ type: 'window', includeUncontrolled: true })

/** An open app goes there without a reload, so that it loses nothing. */
async function open(link: string) {
  const inApp = (url: string) => /^\/(app\/|$)/.test(new URL(url).pathname)
  const page = (await pages()).find(({ url }) => inApp(url))
  if (!page) return void (await self.clients.openWindow(link))
  const { pathname, search } = new URL(link)
  page.postMessage({ type: 'open', path: pathname + search } satisfies WorkerMessage)
  await page.focus()
}
