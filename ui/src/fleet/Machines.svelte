<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus'
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Screen from '$lib/ui/Screen.svelte'
  import AddMachine from './AddMachine.svelte'
  import MachineCard from './MachineCard.svelte'
  import { isTrusted, type Member } from './members'
  import { decide, roster } from './roster.svelte'

  const adding = place('add')
  // Not in the URL: no link should be able to put this question.
  let asking = $state.raw<{ member: Member; trust: boolean }>()

  const trusted = $derived(roster.value.filter(isTrusted))
  const offered = $derived(roster.value.filter(({ trust }) => trust === 'offered'))
  const ignored = $derived(roster.value.filter(({ trust }) => trust === 'ignored'))
</script>

<Screen title="Machines">
  {#snippet actions()}
    <IconButton icon={Plus} label="Add a machine" onclick={() => adding.show()} />
  {/snippet}

  {#if offered.length}
    <Group title="Found nearby" note="These run perch and share a tag with this machine. They are not trusted yet.">
      {#each offered as member (member.id)}
        <Row title={member.name}>
          <Button variant="ghost" onclick={() => decide(member.id, false)}>Ignore</Button>
          <Button onclick={() => (asking = { member, trust: true })}>Trust</Button>
        </Row>
      {/each}
    </Group>
  {/if}

  <div class="cards">
    {#each trusted as member (member.id)}
      <MachineCard {member} onignore={() => (asking = { member, trust: false })} />
    {/each}
  </div>
  {#if trusted.length === 1}
    <p class="muted">Start perch on another computer of your tailnet, and it shows up here by itself.</p>
  {/if}

  {#if ignored.length}
    <Group title="Ignored">
      {#each ignored as member (member.id)}
        <Row title={member.name}><Button onclick={() => (asking = { member, trust: true })}>Trust</Button></Row>
      {/each}
    </Group>
  {/if}
</Screen>

{#if adding.open}<AddMachine onclose={() => adding.close()} />{/if}
<Confirm
  open={!!asking}
  title="{asking?.trust ? 'Trust' : 'Ignore'} {asking?.member.name}?"
  action={asking?.trust ? 'Trust' : 'Ignore'}
  onconfirm={() => asking && decide(asking.member.id, asking.trust)}
  onclose={() => (asking = undefined)}
>
  {#if asking?.trust}
    Whoever controls it can then act as you on your other machines. Trust it only if it is yours.
  {:else}
    Its sessions leave this app, your other machines stop trusting it, and it can no longer notify this device. Nothing
    on it is deleted.
  {/if}
</Confirm>

<style>
  .cards {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr));
    align-items: start;
    gap: var(--s4);
  }
  p {
    font-size: var(--text-s);
    text-align: center;
  }
</style>
