import { mount } from 'svelte'
import { features, screenAt } from '$lib/features/registry'
import { machines } from '$lib/machine/machines.svelte'
import { router } from '$lib/router.svelte'
import '$lib/styles/tokens.css'
import '$lib/styles/base.css'
import App from './app/App.svelte'
import { keepCurrent } from './app/self-update'
import { signIn } from './app/sign-in.svelte'
import { fitViewport } from './app/viewport'

const recallTime = 150

async function start() {
  // A link's screen loads while the rest starts. A failure shows when it is drawn.
  screenAt(location.pathname)
    ?.load()
    .catch(() => {})
  await signIn.start()
  machines.start()
  // The store answers only while the page is free, so waiting for it saves drawing an empty app first.
  await Promise.race([machines.self.sessions.recalled, new Promise((resolve) => setTimeout(resolve, recallTime))])
  await new Promise((resolve) => setTimeout(resolve)) // On a miss, this lets the request for the list go out.
  router.start()
  fitViewport()
  mount(App, { target: document.body })
  keepCurrent()
  for (const { start } of features) if (start) setTimeout(() => begin(start))
}

/** Offline, a feature's code may not be on this device yet. It then starts with the next connection. */
async function begin(work: () => unknown) {
  try {
    await work()
  } catch (error) {
    if (machines.self.online) throw error
    const stop = machines.self.onChanged('app', () => (stop(), void begin(work)))
  }
}

void start()
