import { parseQuery, withQuery } from './paths'

interface Entry {
  /** How many of the app's own entries lie behind this one. */
  depth: number
  /** The parameter whose opening made this entry. */
  place?: string
}

const entry = (): Entry => history.state ?? { depth: 0 }

class Router {
  path = $state(location.pathname)
  search = $state(location.search)
  readonly query = $derived(parseQuery(this.search))

  start() {
    addEventListener('popstate', () => this.#read())
    addEventListener('click', (event) => this.#follow(event))
  }

  go(url: string, { replace = false, place }: { replace?: boolean; place?: string } = {}) {
    if (replace || url === this.path + this.search) history.replaceState({ depth: entry().depth, place }, '', url)
    else history.pushState({ depth: entry().depth + 1, place }, '', url)
    this.#read()
  }

  /** Goes back, or to `fallback` when the app was opened right here. */
  back(fallback = '/') {
    if (entry().depth > 0) history.back()
    else this.go(fallback, { replace: true })
  }

  #read() {
    this.path = location.pathname
    this.search = location.search
  }

  #follow(event: MouseEvent) {
    const link = event.target instanceof Element && event.target.closest('a')
    if (!link || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return
    if (link.origin !== location.origin || link.target || link.hasAttribute('download')) return
    if (link.pathname !== '/' && !link.pathname.startsWith('/app/')) return
    event.preventDefault()
    this.go(link.pathname + link.search + link.hash)
  }
}

export const router = new Router()

/** Keeps a sheet or the like in the URL's query, so that Back closes it and a reload keeps it. */
export function place(name: string) {
  return {
    get open() {
      return router.query.has(name)
    },
    get value() {
      return router.query.get(name) ?? undefined
    },
    show(value = '1') {
      const replace = this.open
      router.go(withQuery(router.path, router.search, name, value), { replace, place: replace ? entry().place : name })
    },
    close() {
      if (!this.open) return
      const without = withQuery(router.path, router.search, name)
      if (entry().place !== name) return router.go(without, { replace: true })
      // Going back takes a moment, in which a second close must do nothing.
      router.search = without.slice(router.path.length)
      history.back()
    },
  }
}
