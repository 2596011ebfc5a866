import type { Ask } from '../wire'
import type { Answering } from './answering.svelte'

/** What every kind of card is given. */
export interface CardProps {
  ask: Ask
  answering: Answering
}
