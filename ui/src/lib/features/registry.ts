import { match } from '../paths'
import type { Destination, Feature, Filler, FillerOf, Slots } from './feature'

export const features = Object.values(
  import.meta.glob<Feature>('../../*/feature.ts', { eager: true, import: 'default' }),
)

export function screenAt(path: string) {
  for (const [pattern, load] of features.flatMap((feature) => Object.entries(feature.screens ?? {}))) {
    const params = match(pattern, path)
    if (params) return { load, params }
  }
}

export function destinations(place: Destination['place']) {
  return features.flatMap((feature) => feature.navigation ?? []).filter((entry) => (entry.place ?? 'menu') === place)
}

export function fillers<Name extends keyof Slots>(name: Name) {
  const all = features.flatMap((feature) => (feature.slots?.[name] ?? []) as FillerOf<Name>[])
  return all.sort((a, b) => (a.order ?? 0) - (b.order ?? 0))
}

/** For a slot that only one feature can fill at a time. */
export function firstFiller<Name extends keyof Slots>(name: Name, props: Slots[Name]) {
  return fillers(name).find((filler: Filler<Slots[Name]>) => filler.when?.(props) ?? true)
}

export function shortcutFor(text: string) {
  return features.find(({ shortcut }) => shortcut?.matches(text))?.shortcut
}

export function eventRenderer(kind: string) {
  return features.find((feature) => feature.events?.[kind])?.events?.[kind]
}
