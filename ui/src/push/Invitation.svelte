<!-- @component Offers notifications on Home, until they are on or turned down. -->
<script lang="ts">
  import Bell from '@lucide/svelte/icons/bell'
  import Banner from '$lib/ui/Banner.svelte'
  import Button from '$lib/ui/Button.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { obstacle } from './browser'
  import { decided, enrolment } from './enrolment.svelte'

  const blocked = obstacle()
  let busy = $state(false)

  async function turnOn() {
    busy = true
    await attempt(() => enrolment.turnOn())
    busy = false
  }
</script>

{#if !blocked || blocked === 'not_installed'}
  <Banner icon={Bell}>
    Get a notification when an agent needs you.
    {#snippet actions()}
      <Button variant="ghost" onclick={() => (decided.value = true)}>Not now</Button>
      {#if blocked}
        <Button href="/app/settings">Show me how</Button>
      {:else}
        <Button {busy} onclick={turnOn}>Turn on</Button>
      {/if}
    {/snippet}
  </Banner>
{/if}
