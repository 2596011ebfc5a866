import { call } from '$lib/api/client'
import { machines } from '$lib/machine/machines.svelte'
import { router } from '$lib/router.svelte'
import { local } from '$lib/storage/local'
import { toast } from '$lib/ui/toast.svelte'

const day = 24 * 60 * 60 * 1000
const checkedKey = 'update:checked'

/** Mentions a newer release, at most once a day. Nobody asked, so a check that fails says nothing. */
export async function offerDaily() {
  if (Math.abs(Date.now() - (local.get<number>(checkedKey) ?? 0)) < day) return
  const { api } = machines.self
  const status = await call(api.GET('/api/v1/update')).catch(() => undefined)
  if (!status) return
  local.set(checkedKey, Date.now())
  if (status.manual) return
  const checked = await call(api.POST('/api/v1/update/check')).catch(() => undefined)
  if (checked?.available && checked.stage === 'idle' && location.pathname !== '/app/settings') {
    toast(`perch ${checked.latest} is available.`, { label: 'View', run: () => router.go('/app/settings') })
  }
}
