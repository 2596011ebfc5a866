<!-- @component Draws a component that loads on demand. One that fails takes nothing else down. -->
<script lang="ts" generics="Props extends object">
  import { problemOf } from '../api/client'
  import type { Loader } from '../features/feature'
  import Button from './Button.svelte'
  import { preload, ready } from './lazy'
  import ProblemNote from './ProblemNote.svelte'

  const { load, props }: { load: Loader<Props>; props: Props } = $props()
  const loader = $derived(load)
</script>

{#snippet failure(detail: string, remedy: string)}
  <ProblemNote problem={{ detail, remedy }}><Button onclick={() => location.reload()}>Reload</Button></ProblemNote>
{/snippet}

<svelte:boundary onerror={(error) => console.error(error)}>
  {#await ready(loader) ?? preload(loader) then Loaded}
    <Loaded {...props} />
  {:catch}
    {@render failure('This part of the app could not be loaded.', 'Check the connection, then reload.')}
  {/await}
  {#snippet failed(error)}
    {@render failure('This part of the app has failed.', problemOf(error).detail)}
  {/snippet}
</svelte:boundary>
