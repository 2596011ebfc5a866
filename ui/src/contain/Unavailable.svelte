<script lang="ts">
  import type { Problem } from '$lib/api/types'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'

  const { problem, onclose }: { problem: Problem; onclose: () => void } = $props()
</script>

<Sheet open title="Contained mode" {onclose}><ProblemNote tone="attention" {problem} /></Sheet>
