<!-- @component Diffs that came whole, drawn as a turn's changed files are. -->
<script lang="ts">
  import type { Schemas } from '$lib/api/types'
  import ChangedFiles from '../chat/transcript/ChangedFiles.svelte'
  import { provideWholeDiffs } from './source'

  const { root, diffs, verb }: { root: string; diffs: Schemas['Diff'][]; verb?: string } = $props()

  provideWholeDiffs(() => root)
</script>

<ChangedFiles {diffs} {verb} few={Infinity} />
