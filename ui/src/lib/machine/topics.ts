/** Who wants to hear that a topic has changed. */
export class Topics {
  #listeners = new Set<{ topic: string; run: () => void }>()

  on(topic: string, run: () => void) {
    const listener = { topic, run }
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** With no topic, anything may have changed. */
  announce(topic?: string) {
    for (const listener of [...this.#listeners]) if (!topic || listener.topic === topic) listener.run()
  }
}
