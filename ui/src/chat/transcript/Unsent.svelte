<!-- Prompts that left the queue unsent. They stay within reach, also when a Stop came from another device. -->
<script lang="ts">
  import Undo from '@lucide/svelte/icons/undo-2'
  import Fold from '../Fold.svelte'
  import { plural } from '../format'
  import type { Prompt } from '../wire'
  import PromptBubble from './PromptBubble.svelte'

  const { prompts }: { prompts: Prompt[] } = $props()
</script>

<Fold>
  {#snippet head()}<Undo size={16} aria-hidden="true" />{plural(prompts.length, 'queued prompt')} not sent{/snippet}
  {#each prompts as prompt (prompt.id)}<PromptBubble {prompt} />{/each}
</Fold>
