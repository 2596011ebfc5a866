<!-- @component Draws a component that loads on demand. One that fails takes nothing else down. -->
<script lang="ts" generics="Props extends object">
  import { problemOf } from '../api/client'
  import type { Loader } from '../features/feature'
  import { reloadApp } from '../updates'
  import { apart } from './apart.svelte'
  import Button from './Button.svelte'
  import { preload, ready } from './lazy'
  import ProblemNote from './ProblemNote.svelte'

  interface Own {
    load: Loader<Props>
    props: Props
    /** While this is set, one that cannot be loaded is left out. It is tried again afterwards. */
    optional?: boolean
    /** It is a whole screen, so a failure offers the way back: an installed app may have no Back button. */
    screen?: boolean
  }
  const { load, props, optional = false, screen = false }: Own = $props()
  const loader = $derived(load)
  const steady = apart(() => props)
  let attempt = $state(0)
  const loading = $derived.by(() => {
    void attempt
    return ready(loader) ?? preload(loader)
  })

  // A machine that is off refuses nothing, so a request to it can hang for minutes.
  const patience = 3000
  let overdue = $state(false)
  $effect(() => {
    if (!screen) return
    const timer = setTimeout(() => (overdue = true), patience)
    return () => clearTimeout(timer)
  })

  $effect(() => {
    if (optional) return () => void (ready(loader) || attempt++)
  })
</script>

{#snippet failure(detail: string, remedy: string)}
  <ProblemNote problem={{ detail, remedy }}>
    {#if screen}<Button variant="ghost" href="/">Go home</Button>{/if}<Button onclick={reloadApp}>Reload</Button>
  </ProblemNote>
{/snippet}

<svelte:boundary onerror={(error) => console.error(error)}>
  {#await loading}
    {#if overdue}
      {@render failure(
        'This screen is still loading.',
        'It comes from the machine that serves the app. Check that it is on.',
      )}
    {/if}
  {:then Loaded}
    <Loaded {...steady} />
  {:catch}
    {#if !optional}
      {@render failure('This part of the app could not be loaded.', 'Check the connection, then reload.')}
    {/if}
  {/await}
  {#snippet failed(error)}
    {@render failure('This part of the app has failed.', problemOf(error).detail)}
  {/snippet}
</svelte:boundary>
