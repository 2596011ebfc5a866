<script lang="ts">
  import IconButton from '$lib/ui/IconButton.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import Check from '@lucide/svelte/icons/check'
  import Copy from '@lucide/svelte/icons/copy'
  import { copy } from './files'

  const { label, text }: { label: string; text: () => string | Promise<string> } = $props()
  let copied = $state(false)

  const onclick = () =>
    attempt(async () => {
      await copy(text())
      copied = true
      setTimeout(() => (copied = false), 1500)
    })
</script>

<span><IconButton icon={copied ? Check : Copy} label={copied ? 'Copied' : label} {onclick} /></span>

<style>
  span {
    display: inline-flex;
  }
  span :global(svg) {
    width: 16px;
    height: 16px;
    color: var(--text-3);
  }
</style>
