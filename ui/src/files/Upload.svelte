<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import { holdUpdates } from '$lib/updates'
  import Upload from '@lucide/svelte/icons/upload'
  import type { Folders } from './folders'

  const { folders, folder, name }: { folders: Folders; folder: string; name: string } = $props()

  let picker: HTMLInputElement
  let busy = $state(false)

  async function send() {
    const [chosen, into] = [[...(picker.files ?? [])], folder]
    const release = holdUpdates()
    picker.value = ''
    busy = true
    await attempt(async () => {
      const paths = []
      for (const file of chosen) paths.push((await folders.upload(into, file)).path)
      if (paths.length) toast(`Uploaded ${paths.length > 1 ? `${paths.length} files` : paths[0]}`)
    })
    busy = false
    release()
  }
</script>

<IconButton icon={Upload} label="Upload into {name}" {busy} onclick={() => picker.click()} />
<input type="file" multiple hidden bind:this={picker} onchange={send} />
