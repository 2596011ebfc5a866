let database: Promise<IDBDatabase> | undefined

function result<T>(request: IDBRequest<T>) {
  return new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error)
  })
}

async function run<T>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => IDBRequest<T>) {
  try {
    if (!database) {
      const request = indexedDB.open('perch')
      request.onupgradeneeded = () => request.result.createObjectStore('cache')
      database = result(request)
    }
    const transaction = (await database).transaction('cache', mode)
    const request = use(transaction.objectStore('cache'))
    // WebKit freezes a page that is left with its transactions open, and they would hold up the next page's for good.
    transaction.commit()
    return await result(request)
  } catch {
    database = undefined // Safari closes it while the app is in the background.
    return undefined
  }
}

/** Copies of what a machine knows, for opening offline. A failure is a miss. */
export const cache = {
  get: <T>(key: string) => run<T | undefined>('readonly', (store) => store.get(key)),
  /** Reports whether the value was stored. */
  set: async (key: string, value: unknown) => !!(await run('readwrite', (store) => store.put(value, key))),
  keys: async () => ((await run('readonly', (store) => store.getAllKeys())) ?? []).map(String),
  delete: (key: string) => run('readwrite', (store) => store.delete(key)),
}
