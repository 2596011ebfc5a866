import { attempt } from '$lib/ui/toast.svelte'
import { save } from './files'
import { useSource } from './source'
import type { Text } from './wire'

/** A text that may have been clipped, and the fetch of its rest. Make it while a component starts. */
export class Whole {
  loading = $state(false)
  #fetched = $state.raw<{ blob: string; text: string }>()
  readonly #source = useSource()

  constructor(private readonly given: () => Text) {}

  get clipped(): boolean {
    const { blob } = this.given()
    return !!blob && blob !== this.#fetched?.blob
  }

  get size(): number {
    return this.given().size ?? 0
  }

  /** Laying out more than this would freeze a phone. */
  get huge(): boolean {
    return this.size > 1 << 20
  }

  get text(): string {
    const { blob, text } = this.given()
    return blob && blob === this.#fetched?.blob ? this.#fetched.text : text
  }

  load = async (): Promise<void> => {
    const { blob } = this.given()
    if (!blob) return
    this.loading = true
    await attempt(async () => {
      const bytes = await this.#source.blob(blob)
      if (this.huge) save(bytes, `${blob.slice(0, 8)}.txt`)
      else this.#fetched = { blob, text: await bytes.text() }
    })
    this.loading = false
  }
}
