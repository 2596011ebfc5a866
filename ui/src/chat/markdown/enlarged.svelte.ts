import { place } from '$lib/router.svelte'

/** Whether one of many things on a page is open on the whole screen. Back closes it. Make it as a component starts. */
export function enlarged(name: string) {
  const where = place(name)
  let chosen = $state(false)

  $effect(() => {
    if (!where.open) chosen = false
  })

  return {
    get open() {
      return chosen && where.open
    },
    show() {
      where.show()
      chosen = true
    },
    close: () => where.close(),
  }
}
