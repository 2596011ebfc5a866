<!-- @component A cause and its remedy. Its children are buttons. -->
<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert'
  import type { Snippet } from 'svelte'
  import { localTimes } from '../local-times'
  import Banner from './Banner.svelte'
  import Prose from './Prose.svelte'

  interface Props {
    problem: { detail: string; remedy?: string }
    tone?: 'info' | 'attention' | 'danger'
    children?: Snippet
  }

  const { problem, tone = 'danger', children }: Props = $props()
</script>

<Banner {tone} icon={CircleAlert} actions={children}>
  <p class="detail"><Prose text={localTimes(problem.detail)} /></p>
  {#if problem.remedy}<p class="remedy"><Prose text={localTimes(problem.remedy)} /></p>{/if}
</Banner>

<style>
  .detail {
    font-weight: 550;
  }
  .remedy {
    margin-top: 2px;
    color: var(--text-2);
  }
</style>
