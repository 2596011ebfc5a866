import CalendarClock from '@lucide/svelte/icons/calendar-clock'
import type { Feature } from '$lib/features/feature'

export default {
  screens: {
    '/app/schedules': () => import('./Schedules.svelte'),
    '/app/m/:machine/schedule': () => import('./NewSchedule.svelte'),
    '/app/m/:machine/schedules/:id': () => import('./EditSchedule.svelte'),
    '/app/m/:machine/s/:id/schedule': () => import('./NewSchedule.svelte'),
  },
  navigation: [{ label: 'Schedules', href: '/app/schedules', icon: CalendarClock }],
} satisfies Feature
