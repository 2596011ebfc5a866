<!-- Takes files that are dropped anywhere in the window. -->
<script lang="ts">
  const { ondrop }: { ondrop: (files: FileList) => void } = $props()

  // Entering a child fires before leaving its parent.
  let depth = $state(0)

  const withFiles = (run: (files: FileList) => void) => (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return
    event.preventDefault()
    run(event.dataTransfer.files)
  }
</script>

<svelte:window
  ondragenter={withFiles(() => depth++)}
  ondragleave={withFiles(() => (depth = Math.max(0, depth - 1)))}
  ondragover={withFiles(() => {})}
  ondrop={withFiles((files) => {
    depth = 0
    ondrop(files)
  })}
/>

{#if depth}<p>Drop to attach</p>{/if}

<style>
  p {
    flex: none;
    padding: var(--s5);
    border: 2px dashed var(--info);
    border-radius: var(--radius-l);
    background: var(--info-soft);
    color: var(--info);
    font-weight: 600;
    text-align: center;
  }
</style>
