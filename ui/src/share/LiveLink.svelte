<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy'
  import Share2 from '@lucide/svelte/icons/share-2'
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import { copy } from '../chat/files'
  import Request from './Request.svelte'
  import { decide, madeHere, recoverLink, TIERS, type Share } from './shares'
  import { moment, spaced } from './words'

  const { machine, share }: { machine: Machine; share: Share } = $props()
  const id = $derived(share.session)
  const url = $derived(madeHere.value[share.id]?.url)
  const approved = $derived(share.guests.filter((guest) => guest.approved))

  $effect(() => {
    if (!url && machine.online) untrack(() => void recoverLink(machine, id))
  })

  const copyLink = (link: string) => attempt(() => copy(link).then(() => toast('Link copied')))
  // It is rejected when the person closes the system's sheet.
  const sendLink = (link: string) => navigator.share({ url: link }).catch(() => {})
  const revoke = () =>
    attempt(() => call(machine.api.DELETE('/api/v1/sessions/{id}/share', { params: { path: { id } } })))
</script>

{#each share.guests.filter((guest) => !guest.approved) as guest (guest.code)}
  <Request {machine} {id} {guest} />
{/each}

<Group title="Link" padded note="Anyone who has it can watch.">
  {#if url}
    <p class="url mono">{url}</p>
    <div class="buttons">
      <Button variant="primary" icon={Copy} onclick={() => copyLink(url)}>Copy</Button>
      {#if 'share' in navigator}<Button icon={Share2} onclick={() => sendLink(url)}>Send</Button>{/if}
    </div>
  {:else}
    <p class="muted">Only the device that made this link can show it. To get a new one, revoke it.</p>
  {/if}
</Group>

<Group>
  <Row title="{TIERS[share.tier]}, until {moment(share.expires_at)}" detail="{share.watching} watching" />
  <Row
    title={share.from_now ? 'From when it was made' : 'From the start'}
    detail="Tool input and output are {share.details ? 'shown' : 'hidden'}"
  />
  {#if share.turns}<Row title="{share.turns_used} of {share.turns} prompts used" />{/if}
</Group>

{#if approved.length}
  <Group title="Can prompt">
    {#each approved as guest (guest.code)}
      <Row title={guest.name} detail="Code {spaced(guest.code)}">
        <Button variant="ghost" onclick={() => attempt(() => decide(machine, id, guest.code, false))}>Remove</Button>
      </Row>
    {/each}
  </Group>
{/if}

<Button variant="danger" wide onclick={revoke}>Revoke the link</Button>

<style>
  .url {
    font-size: var(--text-s);
    overflow-wrap: anywhere;
    user-select: all;
  }
  .buttons {
    display: flex;
    gap: var(--s2);
  }
</style>
