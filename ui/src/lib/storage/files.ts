import { newKey } from '../api/client'
import type { Attachment } from '../api/types'
import { holdUpdates } from '../updates'
import { cache } from './cache'
import { local } from './local'

/** A file of a prompt. The device keeps its bytes until the machine has the prompt. */
export interface DeviceFile {
  id: string
  name: string
  /** Set once the prompt's session has it. */
  uploaded?: Attachment
}

/** Safari's private mode stores bytes, but no Blob. */
interface Kept {
  name: string
  type: string
  bytes: ArrayBuffer
}

const prefix = 'file:'
const inMemory = new Map<string, Promise<File>>()

/** Keeps a file that may still be in the making. It can be read at once. */
export function keepFile(name: string, making: Promise<File>): DeviceFile {
  const id = newKey()
  inMemory.set(id, making)
  const release = holdUpdates()
  // Until it is stored, leaving the page would lose it.
  const warn = (event: Event) => event.preventDefault()
  addEventListener('beforeunload', warn)
  store(id, making)
    .catch(() => {}) // Its reader gets the error.
    .finally(() => {
      release()
      removeEventListener('beforeunload', warn)
    })
  return { id, name }
}

async function store(id: string, making: Promise<File>) {
  const file = await making
  const kept: Kept = { name: file.name, type: file.type, bytes: await file.arrayBuffer() }
  if (inMemory.has(id) && (await cache.set(prefix + id, kept))) inMemory.delete(id)
}

export async function readFile({ id, name }: DeviceFile): Promise<File> {
  const making = inMemory.get(id)
  if (making) return making
  const kept = await cache.get<Kept>(prefix + id)
  if (!kept) throw new Error(`This device no longer has ${name}. Remove it, and attach it again.`)
  return new File([kept.bytes], kept.name, { type: kept.type })
}

export function forgetFiles(files: DeviceFile[] = []) {
  for (const { id } of files) {
    inMemory.delete(id)
    void cache.delete(prefix + id)
  }
}

/** Deletes the files that no draft or outbox names, such as those of a discarded prompt. */
export async function sweepFiles() {
  const kept = (await cache.keys()).filter((key) => key.startsWith(prefix))
  if (kept.length === 0) return
  const named = JSON.stringify([...local.keys('draft:'), ...local.keys('outbox:')].map((key) => local.get(key)))
  for (const key of kept) if (!named.includes(key.slice(prefix.length))) await cache.delete(key)
}
