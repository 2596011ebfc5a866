import type { Feature } from '$lib/features/feature'
import { machines } from '$lib/machine/machines.svelte'

const away = {
  load: () => import('./Away.svelte'),
  when: ({ machine }: { machine: { offline: boolean } }) => machine.offline && machines.several,
}

export default {
  screens: {
    '/app/m/:machine/standby': () => import('./Standby.svelte'),
    '/app/m/:machine/copies/:id': () => import('./CopyReader.svelte'),
  },
  slots: {
    machineSettings: [{ load: () => import('./StandbyLink.svelte') }],
    homeEnd: [
      { load: () => import('./HomeCopies.svelte'), when: () => machines.all.some((machine) => away.when({ machine })) },
    ],
    aboveDock: [away],
    absentSession: [away],
  },
} satisfies Feature
