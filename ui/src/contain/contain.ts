import type { Schemas, Session } from '$lib/api/types'

export const isContained = ({ spec }: Session) => !!spec.contained || spec.mode === 'contained'

export const canContain = (agent?: Schemas['Agent']) => !!agent?.modes?.includes('contained') && !agent.uncontained
