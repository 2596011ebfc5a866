<!-- @component Says in a chat that others can read it, and brings up the guests who wait. -->
<script lang="ts">
  import Globe from '@lucide/svelte/icons/globe'
  import type { Slots } from '$lib/features/feature'
  import Request from './Request.svelte'
  import { offerOf, sharePath, TIERS } from './shares'

  const { machine, session }: Slots['aboveComposer'] = $props()
  const id = $derived(session.id)
  const offer = $derived(offerOf(machine, id))
  const share = $derived(offer.value?.share)
</script>

{#each share?.guests.filter(({ approved }) => !approved) ?? [] as guest (guest.code)}
  <Request {machine} {id} {guest} />
{/each}
<a href={sharePath(machine, id)}>
  <Globe size={16} aria-hidden="true" />
  <b>Shared by a public link</b>
  {#if share}<span class="truncate">{TIERS[share.tier]} · {share.watching} watching</span>{/if}
</a>

<style>
  a {
    display: flex;
    gap: var(--s2);
    align-items: center;
    min-height: var(--tap);
    padding: 0 var(--s3);
    border-radius: var(--radius);
    background: var(--info-soft);
    color: var(--info);
    font-size: var(--text-s);
    text-decoration: none;
    white-space: nowrap;
  }
</style>
