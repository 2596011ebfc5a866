import { MediaQuery } from 'svelte/reactivity'

/** There is room for the session list beside a screen. */
export const twoPanes = new MediaQuery('min-width: 900px')
