<!-- @component What a browser sees when the machine turns it away. -->
<script lang="ts">
  import Lock from '@lucide/svelte/icons/lock'
  import type { Problem } from '$lib/api/types'
  import Empty from '$lib/ui/Empty.svelte'
  import Lazy from '$lib/ui/Lazy.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Prose from '$lib/ui/Prose.svelte'
  import { signIn } from './sign-in.svelte'

  const { refusal }: { refusal: Problem } = $props()
  const loadPIN = () => import('../lan/PINScreen.svelte')
  const needsToken = $derived(['token_required', 'wrong_token'].includes(refusal.code))
</script>

<h1 class="sr-only">perch</h1>
{#if refusal.code === 'pin_required'}
  <Lazy load={loadPIN} props={{}} />
{:else}
  <Empty icon={Lock} title={needsToken ? 'Sign this browser in' : 'This device is not let in'}>
    {#if needsToken}
      <p><Prose text="Run `perch open` in a terminal on this machine. It opens a link that signs you in." /></p>
      {#if signIn.problem}<ProblemNote problem={signIn.problem} />{/if}
    {:else}
      <p><Prose text="{refusal.detail} {refusal.remedy ?? ''}" /></p>
    {/if}
  </Empty>
{/if}
