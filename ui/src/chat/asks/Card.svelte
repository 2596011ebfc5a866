<!-- The frame of every ask: a line that folds it, a body that scrolls or opens full screen, and buttons that stay. -->
<script lang="ts">
  import { twoPanes } from '$lib/layout'
  import { place } from '$lib/router.svelte'
  import Button from '$lib/ui/Button.svelte'
  import FullScreen from '$lib/ui/FullScreen.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import { watchOverflow } from '$lib/ui/overflow'
  import type { LucideIcon } from '@lucide/svelte'
  import Maximize from '@lucide/svelte/icons/maximize-2'
  import Minimize from '@lucide/svelte/icons/minimize-2'
  import { onDestroy, type ComponentProps, type Snippet } from 'svelte'
  import { recoverFocus } from '../dock/focus'
  import { useFrame } from '../dock/frame'
  import Head from '../dock/Head.svelte'
  import Actions from './Actions.svelte'
  import { guardTaps } from './guard'
  import { cramped } from './room'

  interface Props extends ComponentProps<typeof Actions> {
    icon: LucideIcon
    title: string
    children: Snippet
    /** More ways to answer, after what they would allow. */
    more?: Snippet
    /** Its content says what it asks, so where room is short it needs no heading. */
    evident?: boolean
  }
  const { icon, title, children, more, evident, ...actions }: Props = $props()

  const frame = useFrame()
  const reading = place('read')
  const { answering } = $derived(actions)
  const full = $derived(reading.value === answering.key)
  // On a phone's Home it shares the screen with the sessions. The chat has the other ways to answer.
  const brief = $derived(!frame && !full && !twoPanes.current)
  let long = $state(false)
  const open = () => reading.show(answering.key)

  onDestroy(() => {
    if (reading.value === answering.key) reading.close()
    if (answering.tried) void recoverFocus()
  })
</script>

{#snippet body()}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="body" tabindex={long ? 0 : undefined} {@attach watchOverflow((overflows) => (long = overflows))}>
    <div class="content">
      {@render children()}
      {#if more && !answering.noting && !brief}<div class="more" role="group" {@attach guardTaps}>
          {@render more()}
        </div>{/if}
    </div>
  </div>
{/snippet}

{#if full}
  <FullScreen label={title} onclose={() => reading.close()}>
    <div class="card full" role="group" aria-label={title} tabindex="-1" data-ask>
      <Head {icon} {title}><IconButton icon={Minimize} label="Close" onclick={() => reading.close()} /></Head>
      {@render body()}
      <Actions {...actions} />
    </div>
  </FullScreen>
{:else}
  <div class={['card', { noting: answering.noting }]} role="group" aria-label={title} tabindex="-1" data-ask>
    {#if brief && evident && !long}
      <div class="headless"></div>
    {:else}
      <Head {icon} {title} {frame}>
        {#if long && cramped() && !frame?.folded}<IconButton icon={Maximize} label="Read all" onclick={open} />{/if}
      </Head>
    {/if}
    {#if !frame?.folded}
      {@render body()}
      {#if long && !cramped()}
        <div class="read"><Button variant="ghost" icon={Maximize} wide onclick={open}>Read all</Button></div>
      {/if}
      <Actions {...actions} />
    {/if}
  </div>
{/if}

<style>
  .card {
    --note: 0rem;
    display: flex;
    flex-direction: column;
    min-height: calc(var(--tap) + 2px);
    max-height: calc(var(--ask-height, min(32rem, var(--viewport-height) * 0.75)) + var(--note));
    overflow: hidden auto;
    border: 1px solid color-mix(in srgb, var(--attention) 55%, var(--line));
    border-radius: var(--radius-l);
    outline: 0;
    background: var(--surface);
    box-shadow: var(--shadow);
  }
  .headless {
    flex: 0 0 var(--s2);
  }
  .noting {
    --note: 5rem;
  }
  .full {
    flex: 1;
    max-height: none;
    border: 0;
    border-radius: 0;
    box-shadow: none;
  }
  .body {
    flex: 1 1 auto;
    min-height: 28px;
    overflow-y: auto;
    outline-offset: -2px;
  }
  .full .body {
    border-block: 1px solid var(--line);
    overscroll-behavior: contain;
  }
  .content,
  .more {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
  }
  .content {
    padding: 0 var(--s3);
    overflow-wrap: anywhere;
  }
  .full .content {
    padding: var(--s3) var(--s4);
  }
  .more:not(:has(> :global(*))) {
    display: none;
  }
  .more:global([aria-disabled]) {
    opacity: 0.6;
  }
  .read {
    flex: none;
    border-block: 1px solid var(--line);
  }
  .read > :global(.button) {
    border-radius: 0;
    outline-offset: -2px;
    font-size: var(--text-s);
  }
</style>
