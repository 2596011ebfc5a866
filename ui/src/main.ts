import { mount } from 'svelte'
import { features } from '$lib/features/registry'
import { machines } from '$lib/machine/machines.svelte'
import { router } from '$lib/router.svelte'
import '$lib/styles/tokens.css'
import '$lib/styles/base.css'
import App from './app/App.svelte'
import { keepCurrent } from './app/self-update'
import { signIn } from './app/sign-in.svelte'
import { fitViewport } from './app/viewport'

async function start() {
  await signIn.start()
  machines.start()
  router.start()
  fitViewport()
  mount(App, { target: document.body })
  keepCurrent()
  for (const feature of features) if (feature.start) setTimeout(feature.start)
}

void start()
