/** JSON in localStorage, which may be full, forbidden or damaged. */
export const local = {
  get<T>(key: string): T | undefined {
    try {
      return JSON.parse(localStorage.getItem(key) ?? 'null') ?? undefined
    } catch {
      return undefined
    }
  },

  /** Reports whether the value was stored. Undefined and the empty string remove the key. */
  set(key: string, value: unknown): boolean {
    try {
      if (value === undefined || value === '') localStorage.removeItem(key)
      else localStorage.setItem(key, JSON.stringify(value))
      return true
    } catch {
      return false
    }
  },

  keys(prefix: string): string[] {
    try {
      return Object.keys(localStorage).filter((key) => key.startsWith(prefix))
    } catch {
      return []
    }
  },
}
