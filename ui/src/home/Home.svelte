<!-- @component What needs you, then on a phone the sessions, and on a laptop the launcher. -->
<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off'
  import Plus from '@lucide/svelte/icons/plus'
  import Slot from '$lib/features/Slot.svelte'
  import { twoPanes } from '$lib/layout'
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
        .filter((entry) => entry.create || entry.problem || !machine.online)
        .map((entry) => ({ machine, entry })),
    ),
  )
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
    <Slot name="home" props={{}} />
    {#if overview.empty}
      <Welcome machine={overview.only ?? machines.self} />
    {:else if !overview.loaded && overview.machines.every((machine) => machine.offline)}
      <Empty icon={CloudOff} title="No answer yet">
        Check that the machine is awake and that this device is connected to Tailscale.
      </Empty>
    {:else if !twoPanes.current}
      <div class="list"><SessionList /></div>
    {:else if overview.loaded && overview.asks.length === 0}
      <h2>Nothing needs you. What’s next?</h2>
    {/if}
    {#if twoPanes.current && overview.loaded}<Lazy load={loadLauncher} props={{}} />{/if}
  </div>
</div>
{#if !twoPanes.current}
  <div class="launch"><Button variant="primary" icon={Plus} wide href="/app/new">New session</Button></div>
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
    gap: var(--s4);
    width: 100%;
    max-width: var(--column);
    margin: 0 auto;
    padding: 0 var(--s3) var(--s4);
  }
  .list {
    margin: 0 calc(-1 * var(--s1));
  }
  h2 {
    font-size: var(--text-xl);
    font-weight: 650;
    letter-spacing: -0.02em;
    text-align: center;
  }
  .launch {
    --radius: 25px;
    --tap: 50px;
    width: 100%;
    max-width: var(--column);
    margin: 0 auto;
    padding: var(--s2) var(--s4) max(var(--s3), var(--safe-bottom));
  }
  @media (min-width: 900px) {
    .column {
      gap: var(--s5);
      margin: auto;
      padding: var(--s5) var(--s5) 12vh;
    }
  }
</style>
