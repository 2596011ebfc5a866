<!-- Offers the rest of a clipped text. One that is too long for a page is saved instead. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import { bytes } from './format'
  import type { Whole } from './whole.svelte'

  const { of }: { of: Whole } = $props()
</script>

{#if of.clipped}
  <Button variant="ghost" busy={of.loading} onclick={of.load}>
    {of.huge ? 'Save all' : 'Show all'} ({bytes(of.size)})
  </Button>
{/if}
