<!-- @component The changed files, to jump to one. -->
<script lang="ts">
  import Field from '$lib/ui/Field.svelte'
  import Row from '$lib/ui/Row.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import Check from '@lucide/svelte/icons/check'
  import { plural } from '../chat/format'
  import DiffStat from '../chat/tools/DiffStat.svelte'
  import type { View } from './view.svelte'

  const { view, onclose }: { view: View; onclose: () => void } = $props()

  const LISTED = 200
  let sought = $state('')
  const files = $derived(view.diff?.files ?? [])
  const found = $derived(files.filter(({ path }) => path.toLowerCase().includes(sought.trim().toLowerCase())))

  function jump(path: string) {
    view.reveal({ path })
    onclose()
  }
</script>

<Sheet open title="Changed files" tall={files.length > 8} {onclose}>
  {#if files.length > 8}<Field label="Filter by path" bind:value={sought} />{/if}
  <div>
    {#each found.slice(0, LISTED) as file (file.path)}
      <Row title={file.path} onclick={() => jump(file.path)}>
        {#if view.isViewed(file)}<Check size={16} aria-label="Viewed" />{/if}
        {#if file.kind === 'text'}<DiffStat added={file.added} removed={file.removed} />{/if}
      </Row>
    {:else}
      <p class="muted">No changed file has that in its path.</p>
    {/each}
  </div>
  {#if found.length > LISTED}<p class="muted">Filter to find {plural(found.length - LISTED, 'more file')}.</p>{/if}
</Sheet>
