<!-- Prompts that the machine does not have yet. -->
<script lang="ts">
  import { attachmentsOf, notUploaded } from '$lib/machine/draft'
  import Button from '$lib/ui/Button.svelte'
  import Clock from '@lucide/svelte/icons/clock'
  import type { Remote } from '../remote'
  import PromptBubble from '../transcript/PromptBubble.svelte'

  /** `arrived` reports whether a key is already on show in the queue or the conversation. */
  const { remote, arrived }: { remote: Remote; arrived: (key: string) => boolean } = $props()

  const { outbox } = $derived(remote.machine)
  const entries = $derived(outbox.of(remote.id).filter(({ key }) => !arrived(key)))

  function takeBack(entry: (typeof entries)[number]) {
    remote.draft.restore([entry])
    outbox.discard(entry.key)
  }
</script>

{#each entries as entry (entry.key)}
  {const awaited = $derived(
    notUploaded(entry)
      .map(({ name }) => name)
      .join(', '),
  )}
  <div role="group" aria-label="Outbox">
    <PromptBubble prompt={{ text: entry.text.slice(0, 4096), attachments: attachmentsOf(entry) }} />
    {#if entry.problem}
      <p class="refused" role="alert"><b>Not sent.</b> {entry.problem.detail} {entry.problem.remedy}</p>
    {:else}
      <p>
        <Clock size={13} aria-hidden="true" />
        {#if !remote.machine.online}
          In the outbox{awaited && `, with ${awaited},`} until {remote.machine.name} is back
        {:else}
          {awaited ? `Uploading ${awaited}. Keep the app open.` : 'Sending…'}
        {/if}
        {#if entry.tried && !remote.machine.online}· It may have arrived already{/if}
      </p>
    {/if}
    {#if entry.problem || awaited || !remote.machine.online}
      <div class="actions">
        <Button variant="ghost" onclick={() => takeBack(entry)}>Move to draft</Button>
        {#if entry.problem}<Button onclick={() => outbox.retry(entry.key)}>Send again</Button>{/if}
      </div>
    {/if}
  </div>
{/each}

<style>
  p {
    margin: calc(-1 * var(--s2)) 0 0;
    color: var(--text-3);
    font-size: var(--text-xs);
    text-align: end;
    overflow-wrap: anywhere;
  }
  p :global(svg) {
    display: inline;
    vertical-align: -2px;
  }
  .refused {
    color: var(--danger);
    font-size: var(--text-s);
  }
  .actions {
    display: flex;
    justify-content: end;
    gap: var(--s2);
  }
</style>
