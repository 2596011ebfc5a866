<script lang="ts">
  import AppWindow from '@lucide/svelte/icons/app-window'
  import CircleStop from '@lucide/svelte/icons/circle-stop'
  import X from '@lucide/svelte/icons/x'
  import Button from '$lib/ui/Button.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import type { Server } from './servers'

  interface Props {
    server: Server
    blocked: boolean
    set: (state: Server['state']) => Promise<Server | undefined>
  }

  const { server, blocked, set }: Props = $props()
  const task = new Task()
  const published = $derived(server.state === 'published')
  const status = $derived(server.url ? 'Published, for you only' : published ? 'Waiting for the tailnet' : 'Listening')

  // A browser may refuse a tab this long after the tap. The card has become a link by then.
  const publish = () =>
    task.run(async () => {
      const url = (await set('published'))?.url
      if (url) window.open(url, '_blank', 'noopener')
    })

  const dismiss = () =>
    attempt(async () => {
      await set('dismissed')
      toast('Hidden. The session’s details bring it back.')
    })
</script>

<div class="card" role="group" aria-label="{server.name} on port {server.port}">
  <span class={['icon', { live: server.url }]}><AppWindow size={20} /></span>
  <div class="text">
    <p><b>{server.name}</b> <span>:{server.port}</span></p>
    <small>{status}</small>
  </div>
  {#if server.url}
    <Button variant="primary" href={server.url} target="_blank">Open</Button>
  {:else}
    <Button busy={task.busy} disabled={blocked} onclick={publish}>Preview</Button>
  {/if}
  {#if published}
    <IconButton icon={CircleStop} label="Stop the preview" onclick={() => attempt(() => set('found'))} />
  {:else}
    <IconButton icon={X} label="Dismiss" onclick={dismiss} />
  {/if}
</div>
{#if task.problem && !server.url}<ProblemNote problem={task.problem} />{/if}

<style>
  .card {
    display: flex;
    align-items: center;
    gap: var(--s1);
    padding: 6px var(--s1) 6px var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .icon {
    display: flex;
    margin-right: var(--s2);
    color: var(--text-3);
  }
  .live {
    color: var(--ok);
  }
  .text {
    display: grid;
    flex: 1;
    min-width: 0;
    line-height: 1.3;
  }
  p {
    display: flex;
    align-items: baseline;
    gap: var(--s1);
    min-width: 0;
  }
  b {
    overflow: hidden;
    font-weight: 600;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  p span {
    color: var(--text-2);
    font-family: var(--mono);
    font-size: var(--text-s);
  }
  small {
    color: var(--text-3);
    font-size: 0.8125rem;
  }
</style>
