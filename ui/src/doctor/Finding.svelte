<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check'
  import CircleDashed from '@lucide/svelte/icons/circle-dashed'
  import CircleX from '@lucide/svelte/icons/circle-x'
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert'
  import type { Schemas } from '$lib/api/types'
  import Prose from '$lib/ui/Prose.svelte'

  const { finding }: { finding: Schemas['Finding'] } = $props()

  const looks = {
    ok: { Icon: CircleCheck, label: 'Passed' },
    info: { Icon: CircleDashed, label: 'Not set up' },
    warning: { Icon: TriangleAlert, label: 'Warning' },
    failure: { Icon: CircleX, label: 'Failed' },
  }
  // A newer machine may know more levels.
  const look = $derived(looks[finding.level] ?? looks.info)
</script>

<article aria-label={finding.subject}>
  <span class={finding.level} role="img" aria-label={look.label}><look.Icon size={20} /></span>
  <div>
    <h3>{finding.subject}</h3>
    <p><Prose text={finding.detail} /></p>
    {#if finding.remedy}<p class="remedy"><Prose text={finding.remedy} /></p>{/if}
  </div>
</article>

<style>
  article {
    display: flex;
    gap: var(--s3);
    padding: var(--s3) var(--s4);
  }
  span {
    flex: none;
    margin-top: 2px;
    color: var(--text-3);
  }
  .ok {
    color: var(--ok);
  }
  .warning {
    color: var(--attention);
  }
  .failure {
    color: var(--danger);
  }
  div {
    min-width: 0;
    overflow-wrap: anywhere;
  }
  h3 {
    font-size: var(--text-m);
    font-weight: 550;
  }
  p {
    color: var(--text-2);
    font-size: var(--text-s);
  }
  .remedy {
    margin-top: var(--s1);
    color: var(--text);
  }
</style>
