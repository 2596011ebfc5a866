<script lang="ts">
  import { twoPanes } from '$lib/layout'
  import { machines } from '$lib/machine/machines.svelte'
  import { router } from '$lib/router.svelte'
  import { sessionDialog } from '$lib/session/dialog.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import Toasts from '$lib/ui/Toasts.svelte'
  import Home from '../home/Home.svelte'
  import SidePane from '../home/SidePane.svelte'
  import AskElsewhere from './AskElsewhere.svelte'
  import Shortcuts from './laptop/Shortcuts.svelte'
  import TabStrip from './laptop/TabStrip.svelte'
  import LinkStatus from './LinkStatus.svelte'
  import Outlet from './Outlet.svelte'
  import Presence from './Presence.svelte'
  import SignIn from './SignIn.svelte'

  const loadDialog = () => import('$lib/session/SessionDialog.svelte')
  const refusal = $derived(machines.all.some((machine) => machine.online) ? undefined : machines.self.refusal)
</script>

<div class="app">
  {#if refusal}
    <main><SignIn {refusal} /></main>
  {:else}
    {#if twoPanes.current}<SidePane />{/if}
    <main>
      {#if twoPanes.current}<TabStrip />{/if}
      <LinkStatus />
      <AskElsewhere />
      <div class="screen">
        {#if router.path === '/'}
          <Home />
        {:else}
          {#key router.path}<Outlet path={router.path} />{/key}
        {/if}
      </div>
    </main>
    <Presence />
    <Shortcuts />
  {/if}
</div>
{#each sessionDialog.request ? [sessionDialog.request] : [] as request (request)}
  <Lazy load={loadDialog} props={{ request }} />
{/each}
<Toasts />

<style>
  .app {
    position: fixed;
    inset: var(--viewport-top) 0 auto;
    display: flex;
    height: var(--viewport-height);
    padding: var(--safe-top) env(safe-area-inset-right, 0) 0 env(safe-area-inset-left, 0);
  }
  main,
  .screen {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }
</style>
