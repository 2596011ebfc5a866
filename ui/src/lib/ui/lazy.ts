import type { Component } from 'svelte'
import type { Loader } from '../features/feature'
import { local } from '../storage/local'

const loaded = new WeakMap<object, unknown>()
const returning = !!local.get('visited')

/** The component, if it can be drawn without waiting. */
export function ready<Props extends object>(load: Loader<Props>) {
  return loaded.get(load) as Component<Props> | undefined
}

export async function preload<Props extends object>(load: Loader<Props>) {
  const component = (await load()).default
  loaded.set(load, component)
  return component
}

/**
 * Fetches a screen that is likely to be next, once the first screen has had the network to itself. A first visit
 * fetches only what it shows.
 */
export function preloadSoon<Props extends object>(load: Loader<Props>) {
  if (returning) setTimeout(() => preload(load).catch(() => {}), 1000)
  else local.set('visited', true)
}
