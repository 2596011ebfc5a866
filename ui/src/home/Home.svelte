<!-- @component What needs you, then on a phone the sessions, and on a laptop the launcher. -->
<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off'
  import Plus from '@lucide/svelte/icons/plus'
  import Slot from '$lib/features/Slot.svelte'
  import { twoPanes } from '$lib/layout'
  import { notUploaded } from '$lib/machine/draft'
  import { machines } from '$lib/machine/machines.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Empty from '$lib/ui/Empty.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import HomeBar from './HomeBar.svelte'
  import Inbox from './Inbox.svelte'
  import { overview } from './overview.svelte'
  import SessionList from './SessionList.svelte'
  import Unsent from './Unsent.svelte'
  import Welcome from './Welcome.svelte'

  const loadLauncher = () => import('../launcher/Launcher.svelte')
  const problems = $derived(machines.self.online ? (machines.self.info.value?.tailnet.problems ?? []) : [])
  const unsent = $derived(
    machines.all.flatMap((machine) =>
      machine.outbox.entries
        .filter((entry) => entry.create || entry.problem || !machine.online || notUploaded(entry).length > 0)
        .map((entry) => ({ machine, entry })),
    ),
  )

  $effect(() => {
    if (overview.loaded || machines.self.offline)
      requestAnimationFrame(() => setTimeout(() => (overview.painted = true), 1))
  })
</script>

<h1 class="sr-only">Home</h1>
{#if !twoPanes.current}<HomeBar />{/if}
<div
  class="scroll"
  onscroll={(event) => (overview.scrolled = event.currentTarget.scrollTop)}
  {@attach (element) => void (element.scrollTop = overview.scrolled)}
>
  <div class="column">
    <Inbox />
    {#each problems.slice(0, 1) as problem (problem.code)}
      <ProblemNote tone="attention" problem={{ detail: problem.detail }}>
        <Button href="/app/settings">See what to do</Button>
      </ProblemNote>
    {/each}
    {#if unsent.length > 0}<Unsent {unsent} />{/if}
    {#if overview.painted}<Slot name="home" props={{}} />{/if}
    {#if overview.painted && overview.empty}<Slot name="homeEnd" props={{}} />{/if}
    {#if overview.empty}
      <Welcome machine={overview.only ?? machines.self} />
    {:else if !overview.loaded && overview.machines.every((machine) => machine.offline)}
      <Empty icon={CloudOff} title="No answer yet">
        Check that the machine is awake and that this device is connected to Tailscale.
      </Empty>
    {:else if !twoPanes.current}
      {#if overview.painted || overview.asks.length === 0}<SessionList />{/if}
    {:else if overview.loaded && overview.asks.length === 0}
      <h2>Nothing needs you. What’s next?</h2>
    {/if}
    {#if twoPanes.current && overview.loaded}<Lazy load={loadLauncher} props={{}} />{/if}
    {#if overview.painted && !overview.empty}<Slot name="homeEnd" props={{}} />{/if}
  </div>
</div>
{#if !twoPanes.current}
  <div class="launch"><a href="/app/new">New session<span><Plus size={22} /></span></a></div>
{/if}

<style>
  .scroll {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    overflow-y: auto;
  }
  .column {
    position: relative;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
    width: 100%;
    max-width: var(--column);
    margin: 0 auto;
    padding: 0 var(--s3) var(--s4);
  }
  h2 {
    font-size: var(--text-xl);
    font-weight: 650;
    letter-spacing: -0.02em;
    text-align: center;
  }
  .launch {
    width: 100%;
    max-width: var(--column);
    margin: 0 auto;
    padding: 0 var(--s3) max(var(--s3), var(--safe-bottom));
    box-shadow: 0 -8px 12px var(--bg);
    z-index: 1;
  }
  a {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: 6px 6px 6px 20px;
    border: 1px solid var(--fill-strong);
    border-radius: 28px;
    background: light-dark(var(--surface), var(--fill));
    box-shadow: 0 2px 12px #00000014;
    color: var(--text-2);
    font-weight: 500;
    text-decoration: none;
  }
  a:active {
    background: var(--fill-strong);
  }
  span {
    display: grid;
    place-items: center;
    width: 42px;
    height: 42px;
    border-radius: 50%;
    background: var(--accent);
    color: var(--on-accent);
  }
  @media (min-width: 900px) {
    .column {
      gap: var(--s5);
      margin: auto;
      padding: var(--s5) var(--s5) 12vh;
    }
  }
</style>
