<!-- @component Announces the asks that are not on the screen. -->
<script lang="ts">
  import Hand from '@lucide/svelte/icons/hand'
  import X from '@lucide/svelte/icons/x'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import { titleOf } from '$lib/session/labels'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { overview } from '../home/overview.svelte'
  import { here } from './here.svelte'
  import Strip from './Strip.svelte'

  let dismissed = $state.raw<string[]>([])
  const asks = $derived(
    overview.asks.filter(
      ({ key, machine, session }) => !dismissed.includes(key) && !(machine === here.machine && session.id === here.id),
    ),
  )
  const newest = $derived(router.path === '/' ? undefined : asks.at(-1))
</script>

<div role="status">
  {#if newest}
    <Strip attention>
      <Hand size={16} />
      <a href={sessionPath(newest.machine, newest.session.id, newest.ask.id)}>
        <b>Needs you:</b>
        <span class="truncate">{titleOf(newest.session)}</span>
        {#if asks.length > 1}<b>+{asks.length - 1}</b>{/if}
      </a>
      <IconButton icon={X} label="Dismiss" onclick={() => (dismissed = overview.asks.map(({ key }) => key))} />
    </Strip>
  {/if}
</div>

<style>
  a {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 6px;
    min-width: 0;
    min-height: var(--tap);
    text-decoration: none;
  }
  b {
    flex: none;
    font-weight: 650;
  }
  span {
    color: var(--text);
  }
</style>
