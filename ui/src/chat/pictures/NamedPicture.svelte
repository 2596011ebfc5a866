<!-- A picture that a text names: as it was kept with the text, or else as its file is now. -->
<script lang="ts">
  import { useKept } from './kept'
  import Picture from './Picture.svelte'

  const { path, label, optional = false }: { path: string; label?: string; optional?: boolean } = $props()

  const all = useKept()
  const kept = $derived(all?.().find((picture) => picture.path === path))
</script>

<Picture {path} {label} blob={kept?.blob} absent={kept && !kept.blob} optional={optional && !kept?.blob} />
