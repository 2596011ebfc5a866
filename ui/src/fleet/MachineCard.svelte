<script lang="ts">
  import EyeOff from '@lucide/svelte/icons/eye-off'
  import { machines } from '$lib/machine/machines.svelte'
  import { ago, date } from '$lib/time.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { standbyOf, standbyPath } from '../standby/standby'
  import Facts from './Facts.svelte'
  import type { Member } from './members'
  import { roster } from './roster.svelte'
  import Vitals from './Vitals.svelte'

  const { member, onignore }: { member: Member; onignore: () => void } = $props()
  const expiryWarning = 14 * 86_400_000

  const machine = $derived(machines.get(member.id))
  const online = $derived(machine ? machine.online : member.online)
  /** The fleet reaches it, but this app does not. */
  const shutOut = $derived(!member.self && member.online && machine?.offline)
  const status = $derived.by(() => {
    if (online) return member.self ? 'Online · serves this app' : 'Online'
    if (!machine?.offline && machine) return 'Connecting…'
    if (shutOut) return 'Not reachable from this device'
    return `Offline · last seen ${ago(Math.max(Date.parse(member.last_seen), machine?.sessions.currentAt ?? 0))}`
  })
  const keyLeft = $derived(member.key_expiry ? Date.parse(member.key_expiry) - Date.now() : Infinity)
</script>

<article aria-label={member.name}>
  <Group padded>
    <header>
      <span class={['dot', { online }]}></span>
      <div>
        <h2 class="truncate">{member.name}</h2>
        <p class="muted">{status}</p>
      </div>
      {#if !member.self}
        <Menu label="Options for {member.name}" items={[{ label: 'Ignore', icon: EyeOff, onselect: onignore }]} />
      {/if}
    </header>
    {#if machine?.refusal}
      <ProblemNote problem={machine.refusal} />
    {:else if shutOut}
      <ProblemNote
        tone="attention"
        problem={{
          detail: `${member.name} is on, but does not answer this app.`,
          remedy: `Open it and add ${roster.value[0]?.name} on its Machines page. If it does not open, check this device’s Tailscale connection and the access policy.`,
        }}
      />
    {/if}
    {#if keyLeft < expiryWarning}
      <ProblemNote
        tone={keyLeft < 0 ? 'danger' : 'attention'}
        problem={{
          detail: keyLeft < 0 ? 'Its key has expired.' : 'Its key expires soon.',
          remedy: 'Turn off key expiry for it in the Tailscale admin console, or run `perch login` on it once expired.',
        }}
      />
    {/if}
    {#if machine?.online}<Vitals {machine} />{/if}
    <Facts
      facts={[
        ['Version', machine?.version || member.version],
        ['Key expires', member.id === 'local' ? undefined : member.key_expiry ? date(member.key_expiry) : 'Never'],
        ['Address', member.url.replace(/^https:\/\//, '')],
      ]}
    />
    {#if machine?.online && machines.several}
      <Button href={standbyPath(machine)}>Standby: {standbyOf(machine).value?.machine?.name ?? 'none'}</Button>
    {/if}
    {#if shutOut || (!machine && online)}
      <Button href="{member.url}/app/machines" target="_blank">Open {member.name}</Button>
    {/if}
  </Group>
</article>

<style>
  header {
    display: flex;
    align-items: center;
    gap: var(--s3);
    margin: calc(-1 * var(--s1)) calc(-1 * var(--s2)) 0 0;
  }
  header div {
    flex: 1;
    min-width: 0;
  }
  h2 {
    font-size: var(--text-l);
    font-weight: 600;
  }
  p {
    font-size: 0.8125rem;
  }
  .dot {
    width: 10px;
    height: 10px;
    border: 1.5px solid var(--line-strong);
    border-radius: 50%;
  }
  .online {
    border-color: var(--ok);
    background: var(--ok);
  }
</style>
