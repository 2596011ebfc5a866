/** A notification to show. */
export interface Notice {
  title: string
  link: string
  tag?: string
  body?: string
  actions?: { action: 'allow' | 'deny'; title: string }[]
  /** What Allow would run. */
  command?: string
  /** For a declarative push, where the browser follows the link by itself. */
  navigate?: string
}

interface Declared {
  title?: unknown
  navigate?: unknown
  tag?: unknown
}

/** Reads a push. Whatever it holds, the result can be shown, and links into this app. */
export function noticeIn(event: PushEvent & { notification?: Declared | null }, origin: string): Notice {
  // Safari has read a declarative push already, and gives no data.
  const { title, navigate, tag } = event.notification ?? declaredIn(event.data)
  const text = (value: unknown) => (typeof value === 'string' && value.trim() ? value : undefined)
  const given = text(navigate)
  const link = given?.startsWith(origin + '/') ? given : origin + '/'
  const notice = { title: text(title) ?? 'Something needs a look', link, tag: text(tag) }
  return event.notification ? { ...notice, navigate: link } : notice
}

function declaredIn(data: PushMessageData | null): Declared {
  try {
    return data?.json().notification ?? {}
  } catch {
    return {}
  }
}
