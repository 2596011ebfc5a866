<!-- @component Diffs that came whole, drawn as a turn's changed files are. -->
<script lang="ts">
  import type { Schemas } from '$lib/api/types'
  import { provideSource } from '../chat/source'
  import ChangedFiles from '../chat/transcript/ChangedFiles.svelte'

  const { root, diffs, verb }: { root: string; diffs: Schemas['Diff'][]; verb?: string } = $props()

  const none = () => Promise.reject(new Error('These diffs name no blob.'))
  provideSource({
    get dir() {
      return root
    },
    blob: none,
    image: none,
  })
</script>

<ChangedFiles {diffs} {verb} few={Infinity} />
