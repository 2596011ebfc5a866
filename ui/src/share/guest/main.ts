import { mount } from 'svelte'
import { router } from '$lib/router.svelte'
import '$lib/styles/tokens.css'
import '$lib/styles/base.css'
import { fitViewport } from '../../app/viewport'
import Guest from './Guest.svelte'
import { Visit } from './visit.svelte'

// An enlarged picture takes the fragment out of the address, so the entry that it came from is remembered.
function tokenOfLink() {
  const given = /^#([A-Z2-7]+)/i.exec(location.hash)?.[1]?.toUpperCase()
  try {
    if (given) sessionStorage.setItem('link', given)
    return sessionStorage.getItem('link') ?? ''
  } catch {
    return given ?? ''
  }
}

const token = tokenOfLink()
addEventListener('hashchange', () => tokenOfLink() === token || location.reload())
router.start()
fitViewport()
mount(Guest, { target: document.body, props: { visit: new Visit(token) } })
