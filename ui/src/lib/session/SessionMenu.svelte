<script lang="ts">
  import Archive from '@lucide/svelte/icons/archive'
  import Bell from '@lucide/svelte/icons/bell'
  import BellOff from '@lucide/svelte/icons/bell-off'
  import Layers from '@lucide/svelte/icons/layers'
  import Pencil from '@lucide/svelte/icons/pencil'
  import Pin from '@lucide/svelte/icons/pin'
  import Trash from '@lucide/svelte/icons/trash'
  import { call } from '../api/client'
  import type { Schemas, Session } from '../api/types'
  import type { Machine } from '../machine/machine.svelte'
  import Menu from '../ui/Menu.svelte'
  import { attempt, toast } from '../ui/toast.svelte'
  import { sessionDialog, type DialogRequest } from './dialog.svelte'

  const { machine, session, label = 'Session menu' }: { machine: Machine; session: Session; label?: string } = $props()
  const open = (about: DialogRequest['about']) => (sessionDialog.request = { machine, session, about })

  // The row that holds this menu may be gone by the time of a reply or an undo.
  function changer() {
    const [{ api }, { id }] = [machine, session]
    return (body: Schemas['Changes']) =>
      attempt(() => call(api.PATCH('/api/v1/sessions/{id}', { params: { path: { id } }, body })))
  }

  async function archive(archived: boolean) {
    if (archived && session.status !== 'idle') return open('archive')
    const change = changer()
    if (await change({ archived })) {
      toast(archived ? 'Archived' : 'Restored', { label: 'Undo', run: () => change({ archived: !archived }) })
    }
  }

  const items = $derived([
    { label: session.pinned ? 'Unpin' : 'Pin', icon: Pin, onselect: () => changer()({ pinned: !session.pinned }) },
    { label: 'Rename', icon: Pencil, onselect: () => open('title') },
    { label: 'Move to workspace', icon: Layers, onselect: () => open('workspace') },
    {
      label: session.muted ? 'Unmute' : 'Mute',
      icon: session.muted ? Bell : BellOff,
      onselect: () => changer()({ muted: !session.muted }),
    },
    { label: session.archived ? 'Restore' : 'Archive', icon: Archive, onselect: () => archive(!session.archived) },
    { label: 'Delete', icon: Trash, danger: true, onselect: () => open('delete') },
  ])
</script>

<Menu {label} {items} />
